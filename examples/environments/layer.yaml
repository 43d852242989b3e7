content: {{ .Values.greeting }}
cacheMegabytes: {{ .Values.cache-size }}
# Not a declared name, so it is left for the chart, which calls `tpl` on it.
footer: "Served by {{ .Release.Name }}"
