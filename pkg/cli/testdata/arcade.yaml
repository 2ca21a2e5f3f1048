# yaml-language-server: $schema=schema.json
# Written by "agones-olm init" from arcade 0.4.0. A later version that needs more stops, and says what to add.
formatVersion: 1
package: arcade-operator
# Generated files name this registry. Nothing is pushed without --registry.
# registry: HOST/NAMESPACE
# These keep clear of the chart's own images, and cannot change once a version is published.
repositories: {operator: arcade-operator-controller, bundle: arcade-operator, catalog: arcade-operator-catalog}

chart:
  name: arcade
  repository: file://REPOSITORY
  versions: '>=0.4.0'

kubernetes:
  - {from: "0.0", min: "1.24", max: "1.36"}

# The resource whose spec is the chart's values. Its group and kind cannot change once a version is published.
api:
  group: charts.arcade.example.com
  kind: Arcade
  plural: arcades
  namespace: arcade-system
  example: {}

operator:
  # Roles from outside the chart that it binds.
  bindableRoles: [view]

images:
  # Values that give an image. Each must reach relatedImages.
  paths: [exporter.image, image, scores.image, sessions.image]

# CRDs go into the bundle, so that no failed upgrade and no deleted resource takes their objects away.
crds:
  anywhere: true
  switch: crds.install
  # A resource cannot change these. Set them under crds.values.
  shapedBy: [crds.tier]

adapt:
  # Each runs once for every change of the spec or the version, or at a deletion.
  hooks:
    - {template: hooks.yaml, event: post-install}
    - {template: hooks.yaml, event: pre-upgrade}
    - {template: hooks.yaml, event: pre-delete}
    - {template: hooks.yaml, event: pre-install}

# Together these turn on the optional objects, which gives the operator's rights and relatedImages.
# Only "test" ever installs them. To give the operator fewer rights, take values out, and waive their lines.
profiles:
  - name: optional
    guessed: true
    apiVersions: [monitoring.coreos.com/v1]
    values:
      budget: {minAvailable: 1}
      exporter: {enabled: true}
      ingress: {enabled: true, host: example}
      policy: closed

waivers:
  - rule: profiles-complete
    file: templates/legacy.yaml
    reason: No profile reaches line 3. A spec that needs a right from there is refused.
  - rule: rbac-narrow
    object: ClusterRole/arcade-staff
    reason: 'It is aggregated, so the operator may escalate it: put any right into the role of this name.'

# For "uninstall", which runs no delete hook and keeps these CRDs' objects, unless told otherwise.
install:
  deleteHook: cleanup.enabled
  crds:
    - cabinets.arcade.example.com
    - heroes.arcade.example.com
    - shards.arcade.example.com
    - trophies.arcade.example.com

csv:
  displayName: arcade
  summary: 'A made-up arcade: cabinets, scores & tokens.'
  description: |
    A made-up arcade: cabinets, scores & tokens. Its images do not exist.

    This operator installs and upgrades the Helm chart `arcade`. It is not made by the chart's authors.
    Install it in `arcade-system`, and create there one `Arcade` resource named `arcade`:
    the CRDs' conversion webhook needs both names. Its `spec` takes the chart's values.
  categories: [Application Runtime]
  keywords: [arcade]
  links:
    - {name: Home, url: 'https://arcade.example.com/'}
  describeCRDs: true
  # Put in your own name before you publish, and whom users can write to, each as {name: NAME, email: ADDRESS}.
  provider: agones-olm
  maintainers: []
