# Every constant of the default method for classes. ?ot_auto has the formulas that they enter.
tuned <- list(
  # Sizes. Accuracy has levelled off by these, and time grows with them.
  source_rows = 4000,
  target_rows = 4000,
  evidence_rows = 400,
  validation_rows = 400,
  alignment_rows = 200,
  folds = 4,
  components = 128,
  extra_axes = 32,
  novelty_axes = 64,
  axis_steps = 3,
  logistic_steps = 30,
  shift_rounds = 16,
  alignment_steps = 2,

  # The embedding.
  stray_share = 0.01, # So many cells at each end of a column can't set its range
  quiet_floor = 4, # Typical spreads added to each column's, since a quiet one is often noise,
  quiet_columns = 50, # though less often among few columns: half as many are added at this width
  strong_axes = 4, # Directions that are structure, and so are never damped
  knee = 0.5, # Residuals beyond this many standard deviations count by their logarithm,
  light_tails = 1, # but the knee doubles at this excess kurtosis, and normal residuals have none
  sphere = 10, # Rows are compared by direction once they have many more coordinates than this
  shrinkage = 0.3, # The ridge on a covariance within classes, in mean eigenvalues

  # The classifier.
  ridge = 20, # More than the source asks for, to withstand a shift; at most 1 for each coordinate
  balance = 0.5, # A class weighs in the regression as this power of its rarity
  sharpness_prior = 1, # The precision of a prior that the regression needs no temperature
  voters = 15, # Enough neighbours to give a probability
  vote_power = 6, # A vote falls with this power of the distance
  most_vote = 0.6, # Neighbours suffer more from a shift than the source's own folds can show

  # The target's shares and shift.
  most_rows = 50, # No explanation is exact, so a target counts as at most this many rows
  share_prior = 8, # The rows that the source's class shares count as
  site_prior = 10, # The rows at zero that shrink a site's effect, which classes may confound
  outlier_distance = 3, # In medians of the squared distance to a class; farther rows weigh less

  # The discriminant transport.
  entropy = 0.2, # In standard deviations of the cost: most rows go mostly to one class
  marginal_penalty = 0.2, # As large as the entropy, which leaves the shares halfway to the source's
  rounds = 7, # The metric and the labels improve each other for about so long
  refresh = 4, # Rounds between new neighbour graphs, which are dear and change slowly
  scale_prior = 3, # Typical spreads that pull a column's own scale toward the common one
  drift_weight = 0.25, # How far the metric discounts directions in which a class has moved
  mean_share = 0.85, # The cost's share for class means, over the classifier's for its regression
  graph_neighbours = 6, # Few enough that most are of a row's own class
  spreading = 0.8, # The share of a row's label that its neighbours give it, at each step
  spreading_steps = 10, # By then a step changes little

  # The evidence. The first seven were fitted, by least Brier score over real and simulated tasks.
  sharpness = 3.3,
  cut_cost = 4,
  shift_cost = 0.3,
  given_prior = 1,
  restart_cost = 2,
  transport_prior = 1.5,
  transport_classes = 3.6,
  shift_floor = 0.05, # A squared shift, in variances within classes, that costs next to nothing
  alike = 0.15, # Without a shift, so few different labels are the other explanation's errors
  least_weight = 0.06, # Lighter explanations are not worth their time at prediction

  # Novelty.
  source_neighbours = 10, # The noise of their mean is small beside a row's own
  target_neighbours = 15, # More cancel more noise, but hide a smaller group
  known_share = 0.7, # About this share of a target is taken to be of the source's classes
  alignment_margin = 0.1, # How much closer than the target as given another start must end
  novelty_margin = 1.5, # Over the offset that 95% of the source's own rows stay below,
  novelty_rows = 50, # and twice that for a source of so few rows, which shows little of a class
  novelty_drift = 0.15, # A known class may stray by this share of the shift that all classes share
  novelty_misfit = 3, # Where even known rows fit badly, a novel one must lie farther off
  novelty_slope = 8, # The log odds of novelty, for each unit of log offset

  # Trust. Of each pair, the first is the limit of "high", and past the second it is "low".
  least_skill = c(0.3, 0.1),
  least_confidence = c(0.8, 0.55),
  least_agreement = c(0.85, 0.7),
  most_novel = c(0.1, 0.35),
  most_distance = c(3, Inf), # Distance alone is no reason for "low": large shifts are often undone
  mixed_up = 0.4 # The mismatch of columns, over that of a random pairing, that suggests wrong names
)
