#pragma once

#include "classes/data/liaison.hpp"
#include "formats/input/data_file.hpp"
#include "liaisons/common/reader.hpp"

namespace oscar {

class GrowingFile;

/// What a script gives as a `file=`: names, or an ANALYST.
struct DataFiles {
    std::vector<FileName> names;
    Value analyst;

    bool operator==(const DataFiles&) const = default;
    void trace(Tracer& tracer) const { tracer.mark(analyst); }
};

OSCAR_CONVERTIBLE(DataFiles, "a file name, a list of them, or an ANALYST");

/// A liaison whose data is in files, or arrives as a stream. A stream is not waited for until it is needed.
class FileLiaison : public Liaison, public Reader {
public:
    static constexpr const char* class_name = "FILE_LIAISON";

    bool has_data() const override { return !data_name_().is_empty(); }

    void set_file(const DataFiles& given);
    void set_growing_file(const ComingFile& given);
    void set_patience(double seconds);
    void set_interpolate(bool blends);

    Slot<DataFiles> file;
    Slot<ComingFile> growing_file;
    Slot<double> patience{10};
    Slot<bool> interpolate{true};

protected:
    /// `moment`, held at its step unless it interpolates.
    Moment shown_moment() const;
    /// Takes up the data, and gives the part of it that holds its steps. If that fails, nothing has changed.
    virtual DataName open(const DataName& data) = 0;
    /// An error if it has none.
    virtual const DataName& data_name() const;
    /// For messages: its first file.
    const std::string& file_name() const { return data_name().files.front(); }
    /// Each of the files, with its patterns expanded; or the stream.
    FileSequence files_of(const DataName& data) const;
    void forget_file();
    /// Its times, and the step that it shows.
    Inspection inspect_times(std::string kind, std::string format_name, std::string unit) const;

private:
    DataName add_stream(const std::string& stream_name, const BytesPtr& bytes) const;
    void take_up(const DataName& data);

    Slot<DataName> data_name_;
    std::shared_ptr<GrowingFile> followed_;
};

}  // namespace oscar
