# What every service's pool has. Each folder in ../pools gives it a name and a component label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [pool.yaml]
