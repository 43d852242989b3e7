apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  {{- range $name, $value := .Values.config }}
  {{ $name | snakecase | upper }}: {{ $value | quote }}
  {{- end }}
