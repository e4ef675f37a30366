resources: [../../pool]
labels:
  - { pairs: { app.kubernetes.io/component: tape }, includeSelectors: true }
patches:
  - target: { name: pool }
    patch: '[{ "op": "replace", "path": "/metadata/name", "value": "tape" }]'
