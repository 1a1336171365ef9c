// ROIAlign gives zeros for a region whose picture has the index -1, which is how detectors mask
// regions. The library leaves that output unwritten, and zeroes values of another region.
#ifndef MXFORGE_MENDS_REGIONS_H_
#define MXFORGE_MENDS_REGIONS_H_

#include <algorithm>
#include <vector>

#include "registry.h"

namespace mxforge {

// The kernel would read past the batch, or fail its own check on a thread where that aborts.
template <typename Number>
void CheckRegion(const NodeAttrs& attrs, const Number* region, mxnet::index_t number,
                 mxnet::index_t batch_size) {
  const float picture = static_cast<float>(region[0]);
  CHECK(picture < batch_size) << attrs.op->name << ": region " << number << " is in picture "
                              << picture << ", but the batch has " << batch_size
                              << ". Count from 0, or mask it with -1.";
  const bool is_in_order = region[1] < region[3] && region[2] < region[4];
  CHECK(is_in_order || !Flag(attrs, "aligned"))
      << attrs.op->name << ": region " << number
      << " is empty or inverted. Give its corners as x1, y1, x2, y2, or mask it with -1.";
}

// Runs the kernel on each stretch of regions that are not masked.
template <typename Number>
void AlignUnmaskedRegions(const Original<mxnet::FCompute>& align, const NodeAttrs& attrs,
                          const OpContext& context, const Blobs& inputs, const Requests& requests,
                          const mxnet::TBlob& output) {
  const mxnet::TBlob &pictures = inputs[0], &regions = inputs[1];
  const auto rows = [](const mxnet::TBlob& blob, mxnet::index_t begin, mxnet::index_t end) {
    mxnet::TShape shape = blob.shape_;
    shape[0] = end - begin;
    Number* start = blob.dptr<Number>() + begin * shape.ProdShape(1, shape.ndim());
    return mxnet::TBlob(start, shape, mshadow::cpu::kDevMask);
  };
  const mxnet::index_t count = regions.size(0);
  mxnet::index_t begin = 0;
  for (mxnet::index_t end = 0; end <= count; ++end) {
    if (end < count) {
      const Number* region = regions.dptr<Number>() + end * regions.size(1);
      if (static_cast<float>(region[0]) > -1) {
        CheckRegion(attrs, region, end, pictures.size(0));
        continue;
      }
      const mxnet::TBlob masked = rows(output, end, end + 1);
      std::fill_n(masked.dptr<Number>(), masked.Size(), Number(0));
    }
    if (begin < end) {
      align(attrs, context, {pictures, rows(regions, begin, end)}, requests,
            {rows(output, begin, end)});
    }
    begin = end + 1;
  }
}

inline void AlignRegions(const Original<mxnet::FCompute>& align, const NodeAttrs& attrs,
                         const OpContext& context, const Blobs& inputs, const Requests& requests,
                         const Blobs& outputs) {
  MSHADOW_REAL_TYPE_SWITCH(inputs[0].type_flag_, Number, {
    AlignUnmaskedRegions<Number>(align, attrs, context, inputs, requests, outputs[0]);
  })
}

inline void MendRegions() {
  for (const char* name : {"_contrib_ROIAlign", "_contrib_RROIAlign"}) {
    WrapAttribute<mxnet::FCompute>(name, kPlainKernel, AlignRegions);
  }
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_REGIONS_H_
