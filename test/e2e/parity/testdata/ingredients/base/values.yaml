greeting: hello
region: north
extraEnv: []
udp: false
optional: true
players: [ada]
note: "{{ .Release.Name }}-{{ randAlphaNum 8 }}"
password: "{{ randAlphaNum 14 }}"
unused: 0
