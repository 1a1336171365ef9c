// ROIAlign gives zeros for a region whose picture has the index -1, which is how detectors mask
// regions. The library leaves that output unwritten, and zeroes values of another region.
#ifndef MXFORGE_MENDS_REGIONS_H_
#define MXFORGE_MENDS_REGIONS_H_

#include <algorithm>
#include <vector>

#include "registry.h"

namespace mxforge {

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
      const float picture = static_cast<float>(regions.dptr<Number>()[end * regions.size(1)]);
      CHECK(picture < pictures.size(0))
          << attrs.op->name << ": region " << end << " is in picture " << picture
          << ", but the batch has " << pictures.size(0) << ". Count from 0, or mask it with -1.";
      if (picture > -1) continue;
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
