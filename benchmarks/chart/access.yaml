{{- range $name, $component := .Values.components }}
{{- $this := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "metadata" $this }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "metadata" $this }}
rules: {{- toYaml $component.rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "metadata" $this }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "name" $this }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "name" $this }}, namespace: {{ $.Release.Namespace }}}
{{- end }}
