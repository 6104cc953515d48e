/* Four floats at a time: NEON, SSE2 or plain C. Each operation is exactly rounded, so all three agree.
   No caller passes a NaN, on which min and max would differ. */
#ifndef FPSGL_SIMD_H
#define FPSGL_SIMD_H
#include <stdint.h>

#if !defined(FPSGL_PLAIN_C) && defined(__aarch64__)
#include <arm_neon.h>
#define FPSGL_SIMD "NEON"
typedef float32x4_t f4;
#define f4_load vld1q_f32
#define f4_store vst1q_f32
#define f4_splat vdupq_n_f32
#define f4_add vaddq_f32
#define f4_sub vsubq_f32
#define f4_mul vmulq_f32
#define f4_div vdivq_f32
#define f4_min vminq_f32
#define f4_max vmaxq_f32
#define f4_sqrt vsqrtq_f32
static inline int f4_at_most(f4 a, f4 b) {
    const uint32x4_t bits = {1, 2, 4, 8};
    return (int)vaddvq_u32(vandq_u32(vcleq_f32(a, b), bits));
}
#define f4_floor vrndmq_f32
static inline void f4_store_whole(int32_t *p, f4 a) { vst1q_s32(p, vcvtq_s32_f32(a)); }
static inline f4 f4_choose(f4 a, f4 b, f4 yes, f4 no) { return vbslq_f32(vcleq_f32(a, b), yes, no); }
static inline f4 f4_from_bytes(uint32_t bytes) {
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes)))));
}
static inline f4 f4_field(f4 words, int shift, int32_t mask) {
    return vcvtq_f32_u32(vandq_u32(vshlq_u32(vreinterpretq_u32_f32(words), vdupq_n_s32(-shift)), vdupq_n_u32(mask)));
}
static inline f4 f4_from_doubles(const double *p) {
    return vcvt_high_f32_f64(vcvt_f32_f64(vld1q_f64(p)), vld1q_f64(p + 2));
}
static inline void f4_store_doubles(double *p, f4 a) {
    vst1q_f64(p, vcvt_f64_f32(vget_low_f32(a))), vst1q_f64(p + 2, vcvt_high_f64_f32(a));
}
static inline void f4_transpose(f4 *r) {
    f4 a = vzip1q_f32(r[0], r[2]), b = vzip1q_f32(r[1], r[3]), c = vzip2q_f32(r[0], r[2]), d = vzip2q_f32(r[1], r[3]);
    r[0] = vzip1q_f32(a, b), r[1] = vzip2q_f32(a, b), r[2] = vzip1q_f32(c, d), r[3] = vzip2q_f32(c, d);
}

#elif !defined(FPSGL_PLAIN_C) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>
#define FPSGL_SIMD "SSE2"
typedef __m128 f4;
#define f4_load _mm_loadu_ps
#define f4_store _mm_storeu_ps
#define f4_splat _mm_set1_ps
#define f4_add _mm_add_ps
#define f4_sub _mm_sub_ps
#define f4_mul _mm_mul_ps
#define f4_div _mm_div_ps
#define f4_min _mm_min_ps
#define f4_max _mm_max_ps
#define f4_sqrt _mm_sqrt_ps
static inline int f4_at_most(f4 a, f4 b) { return _mm_movemask_ps(_mm_cmple_ps(a, b)); }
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
static inline f4 f4_field(f4 words, int shift, int32_t mask) {
    return _mm_cvtepi32_ps(_mm_and_si128(_mm_srli_epi32(_mm_castps_si128(words), shift), _mm_set1_epi32(mask)));
}
static inline f4 f4_from_doubles(const double *p) {
    return _mm_movelh_ps(_mm_cvtpd_ps(_mm_loadu_pd(p)), _mm_cvtpd_ps(_mm_loadu_pd(p + 2)));
}
static inline void f4_store_doubles(double *p, f4 a) {
    _mm_storeu_pd(p, _mm_cvtps_pd(a)), _mm_storeu_pd(p + 2, _mm_cvtps_pd(_mm_movehl_ps(a, a)));
}
static inline void f4_transpose(f4 *r) { _MM_TRANSPOSE4_PS(r[0], r[1], r[2], r[3]); }

#else
#include <math.h>
#define FPSGL_SIMD "plain C"
typedef struct { float lane[4]; } f4;
#define F4_EACH(value) { f4 r; for (int i = 0; i < 4; i++) r.lane[i] = (value); return r; }
static inline f4 f4_load(const float *p) F4_EACH(p[i])
static inline f4 f4_splat(float x) F4_EACH(x)
static inline f4 f4_add(f4 a, f4 b) F4_EACH(a.lane[i] + b.lane[i])
static inline f4 f4_sub(f4 a, f4 b) F4_EACH(a.lane[i] - b.lane[i])
static inline f4 f4_mul(f4 a, f4 b) F4_EACH(a.lane[i] * b.lane[i])
static inline f4 f4_div(f4 a, f4 b) F4_EACH(a.lane[i] / b.lane[i])
static inline f4 f4_min(f4 a, f4 b) F4_EACH(a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i])
static inline f4 f4_max(f4 a, f4 b) F4_EACH(a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i])
static inline f4 f4_sqrt(f4 a) F4_EACH(sqrtf(a.lane[i]))
static inline void f4_store(float *p, f4 a) { for (int i = 0; i < 4; i++) p[i] = a.lane[i]; }
static inline int f4_at_most(f4 a, f4 b) {
    int bits = 0;
    for (int i = 0; i < 4; i++) bits |= (a.lane[i] <= b.lane[i]) << i;
    return bits;
}
static inline f4 f4_floor(f4 a) F4_EACH(floorf(a.lane[i]))
static inline void f4_store_whole(int32_t *p, f4 a) { for (int i = 0; i < 4; i++) p[i] = (int32_t)a.lane[i]; }
static inline f4 f4_choose(f4 a, f4 b, f4 yes, f4 no) F4_EACH(a.lane[i] <= b.lane[i] ? yes.lane[i] : no.lane[i])
static inline f4 f4_from_bytes(uint32_t bytes) F4_EACH((float)(bytes >> 8 * i & 255))
static inline f4 f4_field(f4 words, int shift, int32_t mask) {
    union { f4 floats; uint32_t bits[4]; } u = {words};
    F4_EACH((float)(u.bits[i] >> shift & mask))
}
static inline f4 f4_from_doubles(const double *p) F4_EACH((float)p[i])
static inline void f4_store_doubles(double *p, f4 a) { for (int i = 0; i < 4; i++) p[i] = a.lane[i]; }
static inline void f4_transpose(f4 *r) {
    f4 rows[4] = {r[0], r[1], r[2], r[3]};
    for (int i = 0; i < 16; i++) r[i >> 2].lane[i & 3] = rows[i & 3].lane[i >> 2];
}
#endif

#endif
