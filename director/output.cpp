#include "director/output.hpp"

#include <ostream>

#include "base/file.hpp"
#include "base/run_files.hpp"
#include "director/slots/slot.hpp"

namespace oscar::inline director {

void Output::print(const std::string& text) {
    SlotBase::forbid_in_binding("print");
    if ((intercept && intercept(text)) || is_muted) return;
    if (file_) {
        redirected_ += text;
    } else {
        standard_ << text;
    }
}

void Output::redirect(const std::string& path, bool append) {
    if (is_muted) return;
    end_redirection();
    if (append) allow_rewrite(path);  // all that it holds stays
    claim_output(path, "the script's printing");
    file_ = std::make_unique<AtomicFile>(path);
    redirected_ = append && stamp_of(path) ? read_file(path) : "";
}

void Output::end_redirection() {
    if (is_muted) return;
    const std::unique_ptr<AtomicFile> file = std::move(file_);
    if (!file) return;
    file->write(redirected_);
    file->publish();
}

}  // namespace oscar::inline director
