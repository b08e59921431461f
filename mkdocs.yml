site_name: Vitrail
theme: readthedocs
use_directory_urls: false
exclude_docs: "*.py"
hooks: [docs/hooks.py]
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [docs/settings_classes.py]
            filters: ["!^_"]
            heading_level: 2
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_attribute_values: false
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - Vitrail: index.md
  - Start: [tutorial.md, recipes.md, learn_graphics.md, gallery.md, games.md, ursina_and_pygame.md, unity.md]
  - Gameplay: [world.md, input.md, physics.md, flow.md, checkpoints.md, sprites.md, audio.md, multiplayer.md]
  - Worlds: [maps.md, terrain.md, navigation.md]
  - Interface: [ui.md, text.md, screens.md, own_widgets.md]
  - Pictures: [rendering.md, glass.md, bounced_light.md, models.md, animation.md, transparency.md, shadows.md, effects.md, shaders.md, pipelines.md]
  - Tools: [scenes.md, testing.md, exploring.md, running.md, shipping.md, performance.md]
  - Inside: [plugins.md, types.md, extend.md, architecture.md, contributing.md, reference.md]
