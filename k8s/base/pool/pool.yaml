# No replica count is set, so applying again keeps what `kubectl scale` chose.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pool
  labels: { twinmesh/tier: service }
spec:
  selector:
    matchLabels: { twinmesh/tier: service }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { twinmesh/tier: service }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { twinmesh/tier: service } }
      containers:
        - name: service
          image: twinmesh
          args: [service, $(SERVICE)]
          envFrom:
            - configMapRef: { name: twinmesh }
          env:
            - name: SERVICE
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/component']" } }
            - name: TWINMESH_SECRET
              valueFrom: { secretKeyRef: { name: twinmesh, key: TWINMESH_SECRET } }
            - name: TWINMESH_MONGO_URL
              valueFrom: { secretKeyRef: { name: twinmesh, key: TWINMESH_MONGO_URL } }
            - name: TWINMESH_NATS_URL
              valueFrom: { secretKeyRef: { name: twinmesh, key: TWINMESH_NATS_URL } }
            - name: TWINMESH_ADVERTISE_HOST
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
          ports:
            - { name: ops, containerPort: 8080 }
          startupProbe:
            {
              httpGet: { path: /livez, port: ops },
              periodSeconds: 1,
              timeoutSeconds: 5,
              failureThreshold: 180,
            }
          livenessProbe:
            {
              httpGet: { path: /livez, port: ops },
              periodSeconds: 10,
              timeoutSeconds: 10,
              failureThreshold: 6,
            }
          readinessProbe:
            {
              httpGet: { path: /readyz, port: ops },
              periodSeconds: 2,
              timeoutSeconds: 5,
              failureThreshold: 5,
            }
          # No CPU limit: a throttled twin would miss its lease.
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: pool }
spec:
  maxUnavailable: 1
  # Every pod is unready while NATS or MongoDB is away, which must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { twinmesh/tier: service }
