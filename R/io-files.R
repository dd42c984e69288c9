check_readable <- function(path, arg) {
  check_string(path, arg)
  if (!utils::file_test("-f", path) || file.access(path, 4) != 0) {
    fail("file", "{.arg {arg}} must name a readable file, but {.file {path}} is none.")
  }
}

unwritable <- function(path, problem) {
  fail(
    "file",
    c(
      "{.file {path}} cannot be written. What it held before is unchanged.",
      i = "Check that its folder exists, is writable and has room."
    ),
    parent = problem
  )
}

# Closing a connection may hide a failed flush, so callers check what arrived instead.
write_bytes <- function(bytes, connection) {
  force(connection)
  on.exit(suppressWarnings(close(connection)))
  writeBin(bytes, connection)
}

# Fills a file beside the target. Once that reads back whole, it takes the target's place in one
# step. `before_replacing(target)` comes just before that, while no other such writer can.
write_atomically <- function(path, bytes, compress = FALSE, before_replacing = NULL) {
  force(bytes)
  target <- if (file.exists(path)) normalizePath(path) else path
  draft <- tempfile(paste0(".", basename(target), "-"), dirname(target))
  on.exit(unlink(draft))
  problem <- rlang::catch_cnd(classes = c("error", "warning"), {
    # The fastest level: a study is saved after every round.
    write_bytes(bytes, if (compress) gzfile(draft, "wb", compression = 1) else file(draft, "wb"))
    written <- if (compress) read_bytes(draft) else readBin(draft, "raw", length(bytes) + 1)
    if (!identical(written, bytes)) {
      stop("It did not read back as it was written.", call. = FALSE)
    }
    if (file.exists(target)) {
      Sys.chmod(draft, file.mode(target), use_umask = FALSE)
    }
    if (is.null(before_replacing)) {
      file.rename(draft, target)
    } else {
      in_turn(target, {
        before_replacing(target)
        file.rename(draft, target)
      })
    }
  })
  if (!is.null(problem)) {
    unwritable(path, problem)
  }
  invisible(path)
}

# Runs `code` while holding a hidden folder beside `path`, which only one process can make. Unlike
# a file lock, it works between users and on shared drives. One that has stood for seconds was left
# by a process that was killed.
in_turn <- function(path, code) {
  lock <- file.path(dirname(path), paste0(".lock-", basename(path)))
  patience <- 3 + sum(file.size(path), na.rm = TRUE) / 2e6
  held_since <- NULL
  while (!dir.create(lock, showWarnings = FALSE)) {
    if (!identical(held_since, file.mtime(lock))) {
      held_since <- file.mtime(lock)
      waited <- 0
    }
    if ((waited <- waited + 0.02) > patience) {
      break
    }
    Sys.sleep(0.02)
  }
  on.exit(unlink(lock, recursive = TRUE))
  code
}

# All of a file's contents, uncompressed.
read_bytes <- function(path) {
  # The file is opened twice. If another process saves in between, it only seems cut short.
  for (attempt in 1:5) {
    bytes <- uncompressed(path)
    if (!is_cut_short(path, length(bytes))) {
      return(bytes)
    }
  }
  stop("Its end is missing or damaged.", call. = FALSE)
}

# R warns if a compressed file fails its own checksum.
uncompressed <- function(path) {
  connection <- gzfile(path, "rb")
  on.exit(close(connection))
  blocks <- list(raw())
  size <- file.size(path) + 1
  while (length(block <- readBin(connection, "raw", size)) > 0) {
    blocks[[length(blocks) + 1]] <- block
    size <- min(2 * size, 2^28)
  }
  unlist(blocks)
}

# A gzip file ends with its contents' checksum and size. R checks neither if the data stop early.
is_cut_short <- function(path, size) {
  stored <- readBin(path, "raw", file.size(path))
  is_gzip <- identical(stored[1:2], as.raw(c(0x1f, 0x8b)))
  is_gzip && sum(as.integer(utils::tail(stored, 4)) * 256^(0:3)) != size %% 2^32
}

# An ordinary .rds file.
write_saved <- function(object, path, ...) {
  write_atomically(path, serialize(object, NULL, version = 3), compress = TRUE, ...)
}

# readRDS() unserialises as it reads, and damage can crash it before it reaches the checksum.
read_saved <- function(path, kind, what) {
  damaged <- function(problem) {
    fail(kind, "{.file {path}} is damaged, or is not {what}.", parent = problem)
  }
  bytes <- tryCatch(read_bytes(path), error = identity, warning = identity)
  if (!is.raw(bytes)) {
    damaged(bytes)
  }
  tryCatch(from_bytes(bytes), error = damaged)
}

# R warns of text that was saved in another locale, and keeps it.
from_bytes <- function(bytes) suppressWarnings(unserialize(bytes))
