// R's own readers take a gzip file that is cut short for a whole one, and zlib does not.
#include <zlib.h>

#include <Rcpp/Lightest>
#include <memory>
#include <string>
#include <vector>

// A file's contents, which are unpacked if it is gzipped. It gives up once it has more than `most`
// bytes. NULL if the file is damaged or cannot be read.
// [[Rcpp::export(rng = false)]]
SEXP read_through_gzip(const std::string& path, double most) {
  constexpr unsigned kBlock = 1U << 16U;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return R_NilValue;
  std::vector<unsigned char> bytes;
  std::vector<unsigned char> block(kBlock);
  int count = 0;
  while (static_cast<double>(bytes.size()) <= most &&
         (count = gzread(file.get(), block.data(), kBlock)) > 0)
    bytes.insert(bytes.end(), block.begin(), block.begin() + count);
  int problem = Z_OK;
  gzerror(file.get(), &problem);
  return problem == Z_OK ? Rcpp::wrap(Rcpp::RawVector(bytes.begin(), bytes.end())) : R_NilValue;
}
