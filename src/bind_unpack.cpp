// R's own readers take a gzip or bzip2 file that is cut short for a whole one. The libraries that R
// is built with do not. Each function gives up once it has more than `most` bytes, and gives NULL
// if the file is damaged.
#include <bzlib.h>
#include <zlib.h>

#include <Rcpp/Lightest>
#include <memory>
#include <string>
#include <vector>

namespace {

constexpr unsigned kBlock = 1U << 16U;

SEXP as_raw(const std::vector<char>& bytes) { return Rcpp::RawVector(bytes.begin(), bytes.end()); }

}  // namespace

// A file that is not gzipped comes as it is.
// [[Rcpp::export(rng = false)]]
SEXP read_through_gzip(const std::string& path, double most) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return R_NilValue;
  std::vector<char> bytes;
  std::vector<char> block(kBlock);
  int count = 0;
  while (static_cast<double>(bytes.size()) <= most &&
         (count = gzread(file.get(), block.data(), kBlock)) > 0)
    bytes.insert(bytes.end(), block.begin(), block.begin() + count);
  int problem = Z_OK;
  gzerror(file.get(), &problem);
  return problem == Z_OK ? as_raw(bytes) : R_NilValue;
}

// The file may be several streams in a row, as parallel compressors write it.
// [[Rcpp::export(rng = false)]]
SEXP unpack_bzip2(Rcpp::RawVector packed, double most) {
  std::vector<char> bytes;
  std::vector<char> block(kBlock);
  bz_stream stream{};
  stream.next_in = reinterpret_cast<char*>(packed.begin());
  stream.avail_in = static_cast<unsigned>(packed.size());
  while (stream.avail_in > 0) {
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) return R_NilValue;
    const std::unique_ptr<bz_stream, int (*)(bz_stream*)> ending(&stream, BZ2_bzDecompressEnd);
    for (int status = BZ_OK; status != BZ_STREAM_END;) {
      stream.next_out = block.data();
      stream.avail_out = kBlock;
      status = BZ2_bzDecompress(&stream);
      const bool is_cut = status == BZ_OK && stream.avail_out > 0;
      if (status < 0 || is_cut) return R_NilValue;
      bytes.insert(bytes.end(), block.data(), stream.next_out);
      if (static_cast<double>(bytes.size()) > most) return as_raw(bytes);
    }
  }
  return as_raw(bytes);
}
