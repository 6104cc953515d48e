/* More operations on the four floats of simd.h, for drawing. */
#ifndef FPSGL_LANES_H
#define FPSGL_LANES_H
#include <stdint.h>
#include "simd.h"

#if !defined(FPSGL_PLAIN_C) && defined(__aarch64__)
#define f4_floor vrndmq_f32
static inline void f4_store_whole(int32_t *p, f4 a) { vst1q_s32(p, vcvtq_s32_f32(a)); }
static inline f4 f4_choose(f4 a, f4 b, f4 yes, f4 no) { return vbslq_f32(vcleq_f32(a, b), yes, no); }
static inline f4 f4_from_bytes(uint32_t bytes) {
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes)))));
}
static inline void f4_transpose(f4 *r) {
    f4 a = vzip1q_f32(r[0], r[2]), b = vzip1q_f32(r[1], r[3]), c = vzip2q_f32(r[0], r[2]), d = vzip2q_f32(r[1], r[3]);
    r[0] = vzip1q_f32(a, b), r[1] = vzip2q_f32(a, b), r[2] = vzip1q_f32(c, d), r[3] = vzip2q_f32(c, d);
}

#elif !defined(FPSGL_PLAIN_C) && (defined(__SSE2__) || defined(_M_X64))
static inline f4 f4_floor(f4 a) {
    f4 whole = _mm_cvtepi32_ps(_mm_cvttps_epi32(a));
    return _mm_sub_ps(whole, _mm_and_ps(_mm_cmplt_ps(a, whole), _mm_set1_ps(1)));
}
static inline void f4_store_whole(int32_t *p, f4 a) { _mm_storeu_si128((__m128i *)p, _mm_cvttps_epi32(a)); }
static inline f4 f4_choose(f4 a, f4 b, f4 yes, f4 no) {
    f4 mask = _mm_cmple_ps(a, b);
    return _mm_or_ps(_mm_and_ps(mask, yes), _mm_andnot_ps(mask, no));
}
static inline f4 f4_from_bytes(uint32_t bytes) {
    __m128i zero = _mm_setzero_si128();
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128((int)bytes), zero), zero));
}
static inline void f4_transpose(f4 *r) { _MM_TRANSPOSE4_PS(r[0], r[1], r[2], r[3]); }

#else
static inline f4 f4_floor(f4 a) F4_EACH(floorf(a.lane[i]))
static inline void f4_store_whole(int32_t *p, f4 a) { for (int i = 0; i < 4; i++) p[i] = (int32_t)a.lane[i]; }
static inline f4 f4_choose(f4 a, f4 b, f4 yes, f4 no) F4_EACH(a.lane[i] <= b.lane[i] ? yes.lane[i] : no.lane[i])
static inline f4 f4_from_bytes(uint32_t bytes) F4_EACH((float)(bytes >> 8 * i & 255))
static inline void f4_transpose(f4 *r) {
    f4 rows[4] = {r[0], r[1], r[2], r[3]};
    for (int i = 0; i < 16; i++) r[i >> 2].lane[i & 3] = rows[i & 3].lane[i >> 2];
}
#endif

#endif
