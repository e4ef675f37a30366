# An example: set your host, class and certificate. Linear's SDK refuses plain HTTP to any host but loopback.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: gateway
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 128m
    nginx.ingress.kubernetes.io/proxy-read-timeout: '180'
    # A repeat by the proxy would have a new call id, and could be applied twice.
    nginx.ingress.kubernetes.io/proxy-next-upstream: 'off'
spec:
  ingressClassName: nginx
  tls:
    - { hosts: [twinmesh.example.com], secretName: twinmesh-tls }
  rules:
    - host: twinmesh.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: gateway, port: { name: http } } } }
