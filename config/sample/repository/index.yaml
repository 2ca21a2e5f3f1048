apiVersion: v1
entries:
  sample:
  - name: sample
    version: 0.9.0
    created: "2026-01-15T12:00:00Z"
    digest: c7c2f2c329f8999043631ecfdb9f33d5babe45340cd5a26b3b74f7b6119bd393
    urls:
    - sample-0.9.0.tgz
  - name: sample
    version: 1.0.0
    created: "2026-01-15T12:00:00Z"
    digest: cfb5b43930127fe96ae2da1bca264afb74f254413ea4ab980f7188239793b36c
    urls:
    - sample-1.0.0.tgz
  - name: sample
    version: 1.1.0
    created: "2026-01-15T12:00:00Z"
    digest: 6f850d30be7d3d9afa9fea3422d8d8b33d8d3529ad68783535fd2a7364669e7c
    urls:
    - sample-1.1.0.tgz
  - name: sample
    version: 1.1.1
    created: "2026-01-15T12:00:00Z"
    digest: a5f239a1b0368dea9925046060d9aa9f081a326cdcaee28ed3cd6b20cd2db07e
    urls:
    - sample-1.1.1.tgz
  - name: sample
    version: 1.2.0
    created: "2026-01-15T12:00:00Z"
    digest: f8aab80e65e0e0635656e5e5b5701956f814e77bfe618c83cd296feca5361e58
    urls:
    - sample-1.2.0.tgz
