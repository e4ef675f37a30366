apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - secret-job.yaml
  - services.yaml
  - network-policies.yaml
  - pools/gateway
  - pools/control
  - pools/tape
  - pools/grader
  - pools/twin-github
  - pools/twin-stripe
  - pools/twin-slack
  - pools/twin-gmail
  - pools/twin-linear
configMapGenerator:
  - name: twinmesh
    literals:
      - TWINMESH_CONTROL_URL=http://control:8080
      - TWINMESH_TAPE_ADDRESS=tape:50051
      # Longer than it takes a Service to stop sending connections, and than clients keep an idle one.
      - TWINMESH_DRAIN_SECONDS=10
