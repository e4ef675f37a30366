# Agent pods reach the gateway and their model provider, and (by the namespace's own policy) DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: agents }
spec:
  podSelector: { matchLabels: { twinmesh/tier: agent } }
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector: { matchLabels: { app.kubernetes.io/component: gateway } }
      ports: [{ port: 8080 }]
    # A NetworkPolicy cannot name a host. Replace this example range with your provider's, or your egress proxy's.
    - to:
        - ipBlock: { cidr: 192.0.2.0/24 }
      ports: [{ port: 443 }]
