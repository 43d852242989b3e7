apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  header: {{ .Values.header | quote }}
