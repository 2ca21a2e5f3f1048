schema: olm.package
name: widgets
defaultChannel: stable
---
schema: olm.channel
package: widgets
name: stable
entries:
- name: widgets.v1.0.0
- name: widgets.v1.1.0
  replaces: widgets.v1.0.0
- name: widgets.v1.2.0
  replaces: widgets.v1.1.0
---
schema: olm.bundle
package: widgets
name: widgets.v1.0.0
image: quay.io/openshift-community-operators/widgets:1.0.0
properties:
- type: olm.package
  value: {packageName: widgets, version: 1.0.0}
---
schema: olm.bundle
package: widgets
name: widgets.v1.1.0
image: quay.io/openshift-community-operators/widgets:1.1.0
properties:
- type: olm.package
  value: {packageName: widgets, version: 1.1.0}
---
schema: olm.bundle
package: widgets
name: widgets.v1.2.0
image: quay.io/openshift-community-operators/widgets:1.2.0
properties:
- type: olm.package
  value: {packageName: widgets, version: 1.2.0}
- type: olm.gvk
  value: {group: example.com, kind: Widget, version: v1}
- type: olm.csv.metadata
  value:
    minKubeVersion: 1.30.0
    installModes:
    - {type: OwnNamespace, supported: true}
    - {type: AllNamespaces, supported: true}
relatedImages:
- name: widget
  image: example.com/widgets/widget:v1.2.0
