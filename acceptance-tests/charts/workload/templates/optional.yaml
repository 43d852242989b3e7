{{- with .Values.extra }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ . }}
{{- end }}
{{- with .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ . }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
{{- end }}
{{- range $name, $image := dict "seed" .Values.jobImage "migrate" .Values.hookImage }}
{{- if $image }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  {{- if eq $name "migrate" }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  {{- end }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: {{ $image | quote }}}
{{- end }}
{{- end }}
