# Makes data/bluebird.rda from the outside table "crowds/bluebird", which docs/benchmarks.md
# describes.
folder <- file.path(Sys.getenv("BANDITCLUST_DATA", "data-outside"), "crowds", "bluebird")
answers <- read.csv(file.path(folder, "long.csv.gz"))
gold <- read.csv(file.path(folder, "gold.csv.gz"))
birds <- sprintf("image%03d", seq_along(gold$task))
bluebird <- list(
  answers = data.frame(
    expert = sprintf("w%02d", match(answers$expert, sort(unique(answers$expert)))),
    task = birds[match(answers$task, gold$task)],
    value = answers$value
  ),
  gold = setNames(gold$value, birds)
)
bluebird$answers <- bluebird$answers[order(bluebird$answers$task, bluebird$answers$expert), ]
rownames(bluebird$answers) <- NULL
save(bluebird, file = "data/bluebird.rda", compress = "xz", version = 3)
