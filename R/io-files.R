# Whole files, written safely and checked on reading.

check_readable <- function(path, arg) {
  check_string(path, arg)
  if (!utils::file_test("-f", path) || file.access(path, 4) != 0) {
    fail("file", "{.arg {arg}} must name a readable file, but {.file {path}} is none.")
  }
}

# Runs `code`, which changes `path`, and takes any warning for a failure.
changing <- function(path, code) {
  problem <- rlang::catch_cnd(code, c("error", "warning"))
  if (!is.null(problem)) {
    remedy <- "What it held is unchanged. Check that its folder exists, is writable and has room."
    fail("file", "{.file {path}} cannot be written.", i = remedy, parent = problem)
  }
  invisible(path)
}

# Closing a connection may hide a failed write, so `is_whole()` looks at what arrived.
write_bytes <- function(bytes, connection, is_whole) {
  path <- path.expand(summary(connection)$description)
  tryCatch(writeBin(bytes, connection), finally = suppressWarnings(close(connection)))
  stopifnot("Not all of it reached the disk." = is_whole() && flush_to_disk(enc2native(path)))
}

# Fills a file beside the target. Once that is whole on the disk, it takes the target's place in one
# step. `before_replacing(target)` comes just before that, while no other such writer can.
write_atomically <- function(path, bytes, open = file, before_replacing = NULL) {
  force(bytes)
  target <- if (file.exists(path)) normalizePath(path) else path
  draft <- tempfile(paste0(".", basename(target), "-"), dirname(target))
  on.exit(unlink(draft))
  changing(path, {
    write_bytes(bytes, open(draft, "wb"), function() {
      identical(if (identical(open, file)) drained(file(draft, "rb")) else unpacked(draft), bytes)
    })
    if (!is.null(before_replacing)) {
      lock <- file.path(dirname(target), paste0(".", basename(target), ".lock"))
      held <- filelock::lock(lock, timeout = 60000) %||% stop("Another process keeps it locked.")
      on.exit(filelock::unlock(held), add = TRUE)
      # Others who save here must be able to open it.
      Sys.chmod(lock, "666", use_umask = FALSE)
      before_replacing(target)
    }
    if (file.exists(target)) {
      Sys.chmod(draft, file.mode(target), use_umask = FALSE)
    }
    file.rename(draft, target)
  })
}

# All of a file's contents, uncompressed, or else an error of this `kind`.
read_bytes <- function(path, kind, message, envir = parent.frame()) {
  bytes <- tryCatch(unpacked(path), error = identity, warning = identity)
  if (is.raw(bytes)) bytes else fail(kind, message, parent = bytes, .envir = envir)
}

max_file_bytes <- 2^31 - 1

# Each library checks what it unpacks. None does so for all these formats: libarchive, for one,
# ignores gzip's checksum.
unpacked <- function(path) {
  checked <- function(bytes) {
    stopifnot(
      "It is cut short or damaged." = !is.null(bytes),
      "It holds more than 2 GB." = length(bytes) <= max_file_bytes
    )
    bytes
  }
  stored <- checked(read_through_gzip(enc2native(path.expand(path)), max_file_bytes))
  switch(
    substr(paste(stored[1:4], collapse = ""), 1, 7),
    `504b030` = unzipped(path),
    `425a683` = checked(unpack_bzip2(stored, max_file_bytes)),
    fd377a5 = drained(xzfile(path, "rb")),
    stored
  )
}

unzipped <- function(path) {
  listed <- zip::zip_list(path)
  listed <- listed[!grepl("/$|^__MACOSX/", listed$filename), ]
  stopifnot(
    "It is a workbook, or a zip of several files. Give one table." = nrow(listed) == 1,
    "It holds more than 2 GB." = listed$uncompressed_size <= max_file_bytes
  )
  folder <- withr::local_tempdir()
  zip::unzip(path, listed$filename, junkpaths = TRUE, exdir = folder)
  table <- dir(folder, all.files = TRUE, full.names = TRUE, no.. = TRUE)
  stopifnot("It holds a link, and no table." = identical(Sys.readlink(table), ""))
  readBin(table, "raw", file.size(table))
}

drained <- function(connection) {
  force(connection)
  on.exit(close(connection), add = TRUE)
  blocks <- list(raw())
  while (length(block <- readBin(connection, "raw", min(2^24, 4^(7 + length(blocks))))) > 0) {
    blocks[[length(blocks) + 1]] <- block
    stopifnot("It holds more than 2 GB." = sum(lengths(blocks)) <= max_file_bytes)
  }
  unlist(blocks)
}

# An ordinary .rds file, at the fastest level, since a study is saved after every round.
write_saved <- function(object, path, ...) {
  open <- function(...) gzfile(..., compression = 1)
  write_atomically(path, serialize(object, NULL, version = 3), open, ...)
}

# readRDS() unserialises as it reads, and damage can crash it before it reaches the checksum.
read_saved <- function(path, kind, what) {
  damaged <- "{.file {path}} is damaged, or is not {what}."
  bytes <- read_bytes(path, kind, damaged)
  tryCatch(from_bytes(bytes), error = function(problem) fail(kind, damaged, parent = problem))
}

# R warns of text that was saved in another locale, and keeps it.
from_bytes <- function(bytes) suppressWarnings(unserialize(bytes))
