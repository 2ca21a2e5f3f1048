# Written by agones-olm vendor.
formatVersion: 1
charts:
  - version: 0.9.0
    url: project:/config/sample/repository/sample-0.9.0.tgz
    digest: sha256:c7c2f2c329f8999043631ecfdb9f33d5babe45340cd5a26b3b74f7b6119bd393
    date: 2026-01-15T12:00:00Z
  - version: 1.0.0
    url: project:/config/sample/repository/sample-1.0.0.tgz
    digest: sha256:cfb5b43930127fe96ae2da1bca264afb74f254413ea4ab980f7188239793b36c
    date: 2026-01-15T12:00:00Z
  - version: 1.1.0
    url: project:/config/sample/repository/sample-1.1.0.tgz
    digest: sha256:6f850d30be7d3d9afa9fea3422d8d8b33d8d3529ad68783535fd2a7364669e7c
    date: 2026-01-15T12:00:00Z
  - version: 1.1.1
    url: project:/config/sample/repository/sample-1.1.1.tgz
    digest: sha256:a5f239a1b0368dea9925046060d9aa9f081a326cdcaee28ed3cd6b20cd2db07e
    date: 2026-01-15T12:00:00Z
  - version: 1.2.0
    url: project:/config/sample/repository/sample-1.2.0.tgz
    digest: sha256:f8aab80e65e0e0635656e5e5b5701956f814e77bfe618c83cd296feca5361e58
    date: 2026-01-15T12:00:00Z
