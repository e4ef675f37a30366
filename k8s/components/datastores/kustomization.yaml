# One NATS and one MongoDB, each on a volume.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [nats.yaml, mongo.yaml, network-policy.yaml]
configMapGenerator:
  - name: nats
    files: [nats.conf]
