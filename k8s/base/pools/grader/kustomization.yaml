resources: [../../pool]
labels:
  - { pairs: { app.kubernetes.io/component: grader }, includeSelectors: true }
patches:
  - target: { name: pool }
    patch: '[{ "op": "replace", "path": "/metadata/name", "value": "grader" }]'
