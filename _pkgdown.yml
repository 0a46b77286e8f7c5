destination: out/site

template:
  bootstrap: 5

reference:
  - title: Adapt
    contents: [ot_adapt, ot_auto, ot_methods, ot_data, ot_tune, step_ot_adapt, containers]
  - title: Use a fit
    contents:
      - predict.ot_adapt
      - ot_transform
      - update.ot_adapt
      - augment.ot_adapt
      - summary.ot_adapt
      - glance.ot_adapt
      - plot.ot_adapt
      - tidy.ot_adapt
  - title: Correct batches
    contents:
      - ot_correct
      - ot_embed
      - coef.ot_correction
      - summary.ot_correction
      - plot.ot_correction
  - title: Solve
    contents: [ot_cost, ot_solve, ot_plan, plot.ot_plan, penalties, ot_map, ot_control]
  - title: Compare and average
    contents: [ot_distance, ot_barycentre, predict.ot_plan]
  - title: Images, data and threads
    contents: [ot_blend, ot_moons, ot_dataset, ot_threads]

articles:
  - title: Using otadapt
    navbar: ~
    contents: [otadapt, cells, batches, instruments, hospitals, images]
  - title: Accuracy, speed and the papers
    navbar: Accuracy, speed and the papers
    contents: [accuracy, speed, affine, moons, papers]
