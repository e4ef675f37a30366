# Lets this fleet reach its model provider. The namespace's own policies add the gateway and DNS, and nothing else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: provider-of.job }
spec:
  podSelector: { matchLabels: { batch.kubernetes.io/job-name: set-from-the-job } }
  policyTypes: [Egress]
  egress:
    # A NetworkPolicy cannot name a host. Replace this example with your provider's range, or your egress proxy's.
    - to:
        - ipBlock: { cidr: 192.0.2.0/24 }
      ports: [{ port: 443 }]
