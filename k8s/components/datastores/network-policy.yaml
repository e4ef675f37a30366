apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: datastores }
spec:
  podSelector: { matchLabels: { twinmesh/tier: data } }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: { matchLabels: { twinmesh/tier: service } }
      ports: [{ port: 4222 }, { port: 27017 }]
