apiVersion: v1
kind: Service
metadata: {name: game}
spec:
  selector: {app: app}
  ports:
  - {name: game-tcp, port: 7777, protocol: TCP}
  {{- if .Values.udp }}
  - {name: game-udp, port: 7777, protocol: UDP}
  {{- end }}
  - {name: admin, port: 8080}
