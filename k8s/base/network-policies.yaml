apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: deny-all-but-dns }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } }
        # NodeLocal DNSCache's usual address, which belongs to no pod.
        - ipBlock: { cidr: 169.254.20.10/32 }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: services }
spec:
  podSelector: { matchLabels: { twinmesh/tier: service } }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{ key: app.kubernetes.io/component, operator: In, values: [gateway, control] }]
      ports: [{ port: 8080 }, { port: 50051 }]
    - from:
        - namespaceSelector: { matchLabels: { twinmesh/scrapes-metrics: 'true' } }
      ports: [{ port: ops }]
  egress:
    - to:
        - podSelector: { matchLabels: { twinmesh/tier: service } }
    # By port alone, since NATS and MongoDB may be outside the cluster.
    - ports: [{ port: 4222 }, { port: 27017 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: gateway }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/component: gateway } }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8080 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: install }
spec:
  podSelector: { matchLabels: { twinmesh/tier: install } }
  policyTypes: [Egress]
  # To the API server, whose address and port differ from one cluster to the next.
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: agents }
spec:
  podSelector: { matchLabels: { twinmesh/tier: agent } }
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: { matchLabels: { app.kubernetes.io/component: gateway } }
      ports: [{ port: 8080 }]
