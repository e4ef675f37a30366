# One replica of everything, with its own NATS and MongoDB.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: twinmesh
resources: [../../base]
components: [../../components/datastores]
images:
  - { name: twinmesh, newTag: 0.1.0 }
