apiVersion: v1
kind: Service
metadata: { name: nats }
spec:
  selector: { app.kubernetes.io/component: nats }
  ports: [{ name: client, port: 4222 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: nats }
spec:
  serviceName: nats
  selector:
    matchLabels: { app.kubernetes.io/component: nats }
  template:
    metadata:
      labels: { app.kubernetes.io/component: nats, twinmesh/tier: data }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: nats
          image: nats:2.11-alpine
          command: [nats-server, --config, /etc/twinmesh/nats.conf]
          env:
            - name: NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: twinmesh, key: NATS_PASSWORD } }
          readinessProbe:
            {
              httpGet: { path: /healthz, port: 8222 },
              periodSeconds: 2,
              timeoutSeconds: 5,
              failureThreshold: 5,
            }
          livenessProbe:
            {
              httpGet: { path: /varz, port: 8222 },
              periodSeconds: 10,
              timeoutSeconds: 10,
              failureThreshold: 12,
            }
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/twinmesh }
      volumes:
        - { name: config, configMap: { name: nats } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 5Gi } } }
