# The bundle meets each of these itself.
dependencies:
- type: olm.package
  value: {packageName: kettle, version: ">=1.0.0"}
- type: olm.constraint
  value:
    failureMessage: needs a kettle
    any:
      constraints:
      - package: {packageName: kettle, versionRange: ">=1.0.0 <2.0.0"}
      - gvk: {group: kettle.example.com, version: v1, kind: Kettle}
      - cel: {rule: 'properties.exists(p, p.type == "hot")'}
