apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  hosts: {{ join "," .Values.hosts | quote }}
  alert: {{ .Values.alert | quote }}
  deployedAs: {{ .Values.deployedAs | quote }}
