# With no metric named, each aims at 80% of its pods' requested CPU.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: gateway }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gateway }
  minReplicas: 2
  maxReplicas: 40
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: control }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: control }
  minReplicas: 2
  maxReplicas: 20
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: tape }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tape }
  minReplicas: 2
  maxReplicas: 20
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: grader }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: grader }
  minReplicas: 2
  maxReplicas: 20
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: twin-github }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: twin-github }
  minReplicas: 2
  maxReplicas: 40
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: twin-stripe }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: twin-stripe }
  minReplicas: 2
  maxReplicas: 40
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: twin-slack }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: twin-slack }
  minReplicas: 2
  maxReplicas: 40
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: twin-gmail }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: twin-gmail }
  minReplicas: 2
  maxReplicas: 40
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: twin-linear }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: twin-linear }
  minReplicas: 2
  maxReplicas: 40
