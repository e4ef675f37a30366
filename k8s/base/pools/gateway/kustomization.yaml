resources: [../../pool]
labels:
  - { pairs: { app.kubernetes.io/component: gateway }, includeSelectors: true }
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/ports/0/containerPort, value: 9090 }
  - target: { name: pool }
    patch: '[{ "op": "replace", "path": "/metadata/name", "value": "gateway" }]'
