apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  hosts: {{ join "," .Values.hosts | quote }}
  header: {{ .Values.header | quote }}
  alert: {{ .Values.alert | quote }}
  deployedAs: {{ .Values.deployedAs | quote }}
