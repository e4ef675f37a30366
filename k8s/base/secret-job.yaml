# Makes the Secret "twinmesh" on the first install. It can neither read nor change one.
apiVersion: v1
kind: ServiceAccount
metadata: { name: generate-secret }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: generate-secret }
rules:
  - { apiGroups: [''], resources: [secrets], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: generate-secret }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: generate-secret }
subjects:
  - { kind: ServiceAccount, name: generate-secret }
---
apiVersion: batch/v1
kind: Job
metadata: { name: generate-secret }
spec:
  # A Job cannot be edited, so it must be gone before the next upgrade.
  ttlSecondsAfterFinished: 0
  template:
    metadata:
      labels: { twinmesh/tier: install }
    spec:
      serviceAccountName: generate-secret
      restartPolicy: OnFailure
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: generate
          image: twinmesh
          args: [provision, secret]
          resources: { requests: { cpu: 20m, memory: 64Mi }, limits: { memory: 256Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
