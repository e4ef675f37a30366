resources: [../../pool]
labels:
  - { pairs: { app.kubernetes.io/component: twin-stripe }, includeSelectors: true }
patches:
  - target: { name: pool }
    patch: '[{ "op": "replace", "path": "/metadata/name", "value": "twin-stripe" }]'
