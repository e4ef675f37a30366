# A template: copy this folder, name your agent's image, and edit the settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: twinmesh
resources: [job.yaml, network-policy.yaml]
images:
  - { name: twinmesh, newTag: 0.1.0 }
  - { name: agent, newName: my-agent, newTag: '1' }
replacements:
  - source: { kind: Job, fieldPath: spec.completions }
    targets:
      - select: { kind: Job }
        fieldPaths: ['spec.template.spec.containers.[name=shard].env.[name=SHARDS].value']
  # Each fleet has a policy of its own, so that deleting one fleet cuts no other off.
  - source: { kind: Job, fieldPath: metadata.name }
    targets:
      - select: { kind: NetworkPolicy }
        fieldPaths: ['spec.podSelector.matchLabels.[batch.kubernetes.io/job-name]']
      - select: { kind: NetworkPolicy }
        fieldPaths: [metadata.name]
        options: { delimiter: ., index: 1 }
