site_name: Ladderboard
site_description: Is cryptographic code right, how many cycles does it take, and does it leak?
strict: true
dev_addr: 127.0.0.1:8001  # the service has port 8000
hooks: [scripts/site_pages.py]
watch: [README.md, CONTRIBUTING.md, SECURITY.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /repository/

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that GitHub makes, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

nav:
  - Start:
      - Overview: index.md
      - start/install.md
      - start/tutorial.md
      - start/reading-a-result.md
      - start/glossary.md
  - Guides:
      - Bring your code:
          - guides/curve.md
          - guides/custom.md
          - guides/supercop.md
          - guides/dudect.md
          - guides/build.md
          - guides/rust.md
          - guides/threads.md
          - guides/cortex-m4.md
          - guides/rtl.md
      - Act on a result:
          - guides/inconclusive.md
          - guides/matrix.md
          - guides/accepted.md
          - guides/gate.md
      - Use the service:
          - guides/service.md
          - guides/dashboards.md
          - guides/schedules.md
      - Analyse power traces:
          - guides/traces.md
          - guides/chipwhisperer.md
  - Methods:
      - methods/index.md
      - methods/verify.md
      - methods/bench.md
      - methods/profile.md
      - methods/size.md
      - methods/area.md
      - methods/timing.md
      - methods/flow.md
      - methods/taint-engine.md
      - methods/power.md
      - methods/masking.md
      - methods/faults.md
      - methods/paired-comparison.md
  - Reference:
      - reference/targets.md
      - reference/manifest.md
      - reference/c-interface.md
      - reference/curves.md
      - reference/known-answers.md
      - reference/rtl.md
      - reference/command-line.md
      - reference/report.md
      - reference/rest.md
      - reference/sql-views.md
      - reference/library.md
      - reference/limits.md
      - reference/stability.md
      - reference/bibliography.md
  - Operations:
      - operations/deploying.md
      - operations/settings.md
      - operations/monitoring.md
      - operations/backup.md
      - operations/sandbox.md
      - repository/SECURITY.md
  - Catalogue:
      - catalogue/index.md
      - repository/impls/README.md
      - catalogue/papers.md
      - catalogue/shared-layer.md
      - catalogue/vector-code.md
      - catalogue/coprocessor.md
      - catalogue/fpga-cores.md
  - Results:
      - results/machines.md
      - results/accuracy.md
      - results/comparisons.md
      - results/flow.md
      - results/supercop.md
      - results/builds.md
      - results/cortex-m4.md
      - results/power.md
      - results/hardware.md
      - results/catalogue.md
      - results/coprocessor.md
      - results/fpga-cores.md
      - results/speed-records.md
      - results/service.md
  - Internals:
      - repository/CONTRIBUTING.md
      - internals/architecture.md
      - internals/queue.md
      - internals/database.md
      - internals/extending.md
      - internals/style.md
      - internals/tests.md
