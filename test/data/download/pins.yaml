# What "make testdata" downloads. All of it is under Apache-2.0.

# The work of the Agones contributors. Each archive is checked against its digest in the repository's index.
charts:
  url: https://agones.dev/chart/stable
  name: agones
  versions: [
    1.0.0, 1.1.0, 1.2.0, 1.3.0, 1.4.0, 1.5.0, 1.6.0, 1.7.0, 1.8.0, 1.9.0, 1.10.0, 1.11.0, 1.12.0, 1.13.0,
    1.14.0, 1.15.0, 1.16.0, 1.17.0, 1.18.0, 1.19.0, 1.20.0, 1.21.0, 1.22.0, 1.23.0, 1.24.0, 1.25.0, 1.26.0,
    1.27.0, 1.28.0, 1.29.0, 1.30.0, 1.31.0, 1.32.0, 1.33.0, 1.34.0, 1.35.0, 1.36.0, 1.37.0, 1.38.0, 1.39.0,
    1.40.0, 1.41.0, 1.42.0, 1.43.0, 1.44.0, 1.45.0, 1.46.0, 1.47.0, 1.48.0, 1.49.0, 1.50.0, 1.51.0, 1.52.0,
    1.52.2, 1.53.0, 1.54.0, 1.55.0, 1.56.0, 1.57.0, 1.58.0, 1.59.0, 1.60.0]

# Real oddities, as upstream's git tags have them.
oddCharts:
  url: https://github.com/agones-dev/agones
  path: install/helm/agones
  commits:
    1.29.0-rc: 8726ce8c417ce41a6cb76a62559eecb420ac1fe5 # a release candidate
    1.52.1: 2a6fe8d74a55ba594f2ff30d6f001a655b55d941 # missing from upstream's index
    1.54.0: 6374cf6c5940964afa9a63160bf33be338d09c94 # tagged one commit early, with -dev images

# Each is the work of its project's contributors.
otherCharts:
  published:
    - {url: https://charts.jetstack.io, name: cert-manager, versions: [v1.21.1]}
    - {url: https://charts.external-secrets.io, name: external-secrets, versions: [2.9.0]}
    - {url: https://kedacore.github.io/charts, name: keda, versions: [2.20.2]}
    - {url: https://kubernetes-sigs.github.io/metrics-server, name: metrics-server, versions: [3.13.1]}
    - {url: https://stefanprodan.github.io/podinfo, name: podinfo, versions: [6.14.1]}
  tagged:
    - url: https://github.com/kubernetes-sigs/kueue
      path: charts/kueue
      commits: {0.19.2: 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb}

repositories:
  - url: https://github.com/agones-dev/agones
    commit: 67b44a783218f7811084adaa5d9b334fb28e44ba # v1.60.0
    paths:
      agones-examples/fleet.yaml: examples/simple-game-server/fleet.yaml
      agones-examples/gameserver.yaml: examples/simple-game-server/gameserver.yaml

  # Each bundle and catalog is the work of its operator's authors.
  - url: https://github.com/redhat-openshift-ecosystem/community-operators-prod
    commit: 699495f2ff526f9679a0d9d54688f09c683eff2c
    omit: ["*Dockerfile"]
    paths:
      public-bundles/ack-acm-controller-1.8.1: operators/ack-acm-controller/1.8.1
      public-bundles/ack-cloudwatchlogs-controller-1.4.1: operators/ack-cloudwatchlogs-controller/1.4.1
      public-bundles/ack-documentdb-controller-1.6.0: operators/ack-documentdb-controller/1.6.0
      public-bundles/ack-elbv2-controller-1.6.1: operators/ack-elbv2-controller/1.6.1
      public-bundles/ack-iam-controller-1.8.1: operators/ack-iam-controller/1.8.1
      public-bundles/ack-kinesis-controller-1.4.1: operators/ack-kinesis-controller/1.4.1
      public-bundles/ack-lambdamicrovms-controller-0.2.1: operators/ack-lambdamicrovms-controller/0.2.1
      public-bundles/ack-quicksight-controller-1.1.1: operators/ack-quicksight-controller/1.1.1
      public-bundles/ack-sns-controller-1.9.1: operators/ack-sns-controller/1.9.1
      public-bundles/ahv-to-ove-operator-0.1.0: operators/ahv-to-ove-operator/0.1.0
      public-bundles/annotationlab-5.7.0: operators/annotationlab/5.7.0
      public-bundles/attune-0.1.23: operators/attune/0.1.23
      public-bundles/cert-utils-operator-1.3.12: operators/cert-utils-operator/1.3.12
      public-bundles/cockroachdb-6.0.0: operators/cockroachdb/6.0.0
      public-bundles/dapr-kubernetes-operator-0.0.13: operators/dapr-kubernetes-operator/0.0.13
      public-bundles/dotvirt-operator-0.0.32: operators/dotvirt-operator/0.0.32
      public-bundles/forklift-operator-2.6.3: operators/forklift-operator/2.6.3
      public-bundles/gitlab-operator-kubernetes-3.3.0: operators/gitlab-operator-kubernetes/3.3.0
      public-bundles/gitops-primer-0.0.11: operators/gitops-primer/0.0.11
      public-bundles/group-sync-operator-0.0.36: operators/group-sync-operator/0.0.36
      public-bundles/hawtio-operator-1.2.0: operators/hawtio-operator/1.2.0
      public-bundles/ibm-block-csi-operator-community-1.13.2: operators/ibm-block-csi-operator-community/1.13.2
      public-bundles/jupyter-notebook-validator-operator-1.0.8: operators/jupyter-notebook-validator-operator/1.0.8
      public-bundles/kogito-operator-1.44.1: operators/kogito-operator/1.44.1
      public-bundles/lib-bucket-provisioner-2.0.0: operators/lib-bucket-provisioner/2.0.0
      public-bundles/multi-nic-cni-operator-1.3.1: operators/multi-nic-cni-operator/1.3.1
      public-bundles/multicluster-operators-subscription-0.4.1: operators/multicluster-operators-subscription/0.4.1
      public-bundles/ncn-operator-0.9.8: operators/ncn-operator/0.9.8
      public-bundles/ruptura-operator-0.9.1: operators/ruptura-operator/0.9.1
      public-bundles/service-binding-operator-1.4.0: operators/service-binding-operator/1.4.0
      public-bundles/sigstore-helm-operator-0.0.1: operators/sigstore-helm-operator/0.0.1
      public-bundles/snapscheduler-3.5.0: operators/snapscheduler/3.5.0
      public-bundles/socmmd-0.0.2: operators/socmmd/0.0.2
      public-bundles/sosreport-operator-0.0.2: operators/sosreport-operator/0.0.2
      public-bundles/trustify-operator-0.1.0-alpha.9: operators/trustify-operator/0.1.0-alpha.9
      public-bundles/visionone-containersecurity-0.0.5: operators/visionone-containersecurity/0.0.5
      public-bundles/wandb-operator-1.22.0: operators/wandb-operator/1.22.0
      public-catalogs/cat-facts-operator/catalog.yaml: catalogs/v4.21/cat-facts-operator/catalog.yaml
      public-catalogs/ecr-secret-operator/catalog.yaml: catalogs/v4.21/ecr-secret-operator/catalog.yaml
      public-catalogs/kepler-operator/catalog.yaml: catalogs/v4.21/kepler-operator/catalog.yaml
      public-catalogs/kubevirt-wol/catalog.yaml: catalogs/v4.20/kubevirt-wol/catalog.yaml
      public-catalogs/multicluster-global-hub-operator/catalog.yaml: catalogs/v4.20/multicluster-global-hub-operator/catalog.yaml
      public-catalogs/project-onboarding-operator/catalog.yaml: catalogs/v4.21/project-onboarding-operator/catalog.yaml
      public-catalogs/rsct-operator/catalog.yaml: catalogs/v4.21/rsct-operator/catalog.yaml
      public-catalogs/visionone-containersecurity/catalog.yaml: catalogs/v4.21/visionone-containersecurity/catalog.yaml
