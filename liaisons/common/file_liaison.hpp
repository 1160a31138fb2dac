#pragma once

// A liaison whose data is in files, or arrives as a stream. A stream is not waited for until it is needed.

#include "classes/data/liaison.hpp"
#include "formats/input/data_file.hpp"
#include "liaisons/common/reader.hpp"

namespace oscar::formats {
class TimedTable;
}

namespace oscar::liaisons {

class GrowingFile;

/// What a script gives as a `file=`: names, or an ANALYST.
struct DataFiles {
    std::vector<FileName> names;
    Value analyst;

    bool operator==(const DataFiles&) const = default;
    void trace(Tracer& tracer) const { tracer.mark(analyst); }
};

}  // namespace oscar::liaisons

namespace oscar::inline director {

OSCAR_CONVERTIBLE(liaisons::DataFiles, "a file name, a list of them, or an ANALYST");

}  // namespace oscar::inline director

namespace oscar::liaisons {

class FileLiaison : public classes::Liaison, public Reader {
public:
    static constexpr const char* class_name = "FILE_LIAISON";

    bool has_data() const override { return !data_name_().is_empty(); }

    void set_file(const DataFiles& given);
    void set_growing_file(const FutureFileName& given);
    void set_patience(double seconds);
    void set_interpolate(bool blends);

    Slot<DataFiles> file;
    Slot<FutureFileName> growing_file;
    Slot<double> patience{10};
    Slot<bool> interpolate{true};

protected:
    /// Like `moment`, but with a fraction of 0 unless `interpolate` is on.
    Moment shown_moment() const;
    /// Opens the data, and returns the part of it that holds the steps. If this throws, nothing has changed.
    virtual DataName open(const DataName& data) = 0;
    /// Throws if no data has been given.
    virtual const DataName& data_name() const;
    /// The name of the first file, for messages.
    const std::string& file_name() const { return data_name().files.front(); }
    /// Each of the files, with its patterns expanded; or the stream.
    formats::FileSequence files_of(const DataName& data) const;
    void forget_file();
    /// The `log_clock` of a liaison whose times are those of this table.
    static std::optional<classes::LogClock> clock_of(formats::TimedTable& table);
    /// An `Inspection` with the times and the current step filled in.
    formats::Inspection inspect_times(std::string kind, std::string format_name, std::string unit) const;

private:
    DataName add_stream(const std::string& stream_name, const formats::ByteSourcePtr& bytes) const;
    void attach_data(const DataName& data);

    Slot<DataName> data_name_;
    std::shared_ptr<GrowingFile> followed_;
};

}  // namespace oscar::liaisons
