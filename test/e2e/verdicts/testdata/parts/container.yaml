kind: ClusterServiceVersion
spec:
  install:
    spec:
      deployments:
      - name: manager
        spec:
          selector:
            matchLabels: {app: manager}
          template:
            metadata:
              labels: {app: manager}
            spec:
              serviceAccountName: manager
              volumes:
              - name: scratch
                emptyDir: {sizeLimit: 1Gi}
              - name: tls
                secret: {secretName: tls, optional: true, defaultMode: 288}
              initContainers:
              - {name: prepare, image: example.com/prepare:v1}
              containers:
              - name: manager
                image: example.com/manager:v1
                imagePullPolicy: IfNotPresent
                args: [--hot]
                env:
                - {name: LEVEL, value: debug}
                - name: NAMESPACE
                  valueFrom:
                    fieldRef: {fieldPath: metadata.namespace}
                ports:
                - {name: metrics, containerPort: 8080, protocol: TCP}
                resources:
                  requests: {cpu: 10m, memory: 32Mi}
                  limits: {memory: 64Mi}
                livenessProbe:
                  httpGet: {path: /healthz, port: metrics, scheme: HTTP}
                  successThreshold: 1
                securityContext:
                  allowPrivilegeEscalation: false
                  privileged: false
                  capabilities: {drop: [ALL]}
                volumeMounts:
                - {name: scratch, mountPath: /scratch, subPath: work}
                - {name: tls, mountPath: /tls, readOnly: true}
