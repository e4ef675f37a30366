# Spreads a suite and its trials over shards. The Job's name is the group.
apiVersion: batch/v1
kind: Job
metadata: { name: fleet }
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 6
  podFailurePolicy:
    rules:
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget }] }
      # A failed trial, a bad key or a bad flag would come out the same again. Anything else is retried.
      - { action: FailIndex, onExitCodes: { containerName: shard, operator: In, values: [1, 3, 5] } }
  template:
    metadata:
      labels: { twinmesh/tier: agent }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
      initContainers:
        # Brings the runner and its Node along, so the agent's image needs only glibc and libstdc++.
        - name: runner
          image: twinmesh
          command: [cp, -r, /app, /usr/local/bin/node, /twinmesh/]
          resources: { requests: { cpu: 20m, memory: 64Mi }, limits: { memory: 512Mi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: runner, mountPath: /twinmesh }]
      containers:
        - name: shard
          image: agent
          command:
            - /twinmesh/node
            - /twinmesh/app/bin/twinmesh.js
            - run
            - --server=http://gateway:8080
            - --group=$(GROUP)
            - --shard=$(SHARD)/$(SHARDS)
            - --artifacts-dir=/tmp/runs
          # The image's tasks, the agent's command and the number of trials. The container can make no jail, so
          # keep the tasks out of the working folder, where the agent would come across them.
          args: [/tasks, --agent=node agent.js, --trials=10]
          env:
            - name: GROUP
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['batch.kubernetes.io/job-name']" } }
            - name: SHARD
              valueFrom:
                {
                  fieldRef: { fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']" },
                }
            - { name: SHARDS, value: set from completions }
          # TWINMESH_API_KEY, which the agent never gets, and the model provider's key, which it does.
          envFrom:
            - secretRef: { name: fleet }
          resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: runner, mountPath: /twinmesh, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: runner, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
