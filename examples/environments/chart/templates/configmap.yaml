apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  CONTENT: {{ quote .Values.content }}
  CACHE: {{ printf "%vM" .Values.cacheMegabytes }}
  FOOTER: {{ tpl .Values.footer . | quote }}
