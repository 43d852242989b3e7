apiVersion: batch/v1
kind: Job
{{ include "metadata" (dict "root" $ "name" "migration") }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migration, image: "registry.example.test/platform/migration:1.0"}
