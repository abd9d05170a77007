//! The instructions. A row has a name, an opcode and a format, and its meaning is an action on a view of each operand.

use super::{
    Facilities, SystemZ,
    action::{
        Action::{self, *},
        Bitwise::*,
        View,
    },
    field::*,
};

#[derive(Debug)]
pub struct Row {
    pub op: Op,
    pub name: &'static str,
    /// With every field zero.
    pub bits: u64,
    /// The bits that are in no field.
    pub mask: u64,
    pub format: Format,
    pub action: Action,
    pub views: &'static [View],
    /// What it needs beyond z196.
    pub facilities: Facilities,
}

// A whole register or a doubleword, a word, a halfword and a byte. With `S` they are signed.
const G: View = View::part(0, 64);
const W: View = View::part(0, 32);
const H: View = View::part(0, 16);
const B: View = View::part(0, 8);
const SG: View = G.signed();
const SW: View = W.signed();
const SH: View = H.signed();
const SB: View = B.signed();
// The high word of a register, its low byte, and the register's four halfwords.
const HF: View = View::part(32, 32);
const SHF: View = HF.signed();
const HB: View = View::part(32, 8);
const LL: View = H;
const LH: View = View::part(16, 16);
const HL: View = View::part(32, 16);
const HH: View = View::part(48, 16);
const BITS31: View = View::part(0, 31);
const CODE: View = View::part(24, 8);
/// The address itself.
const AT: View = View { is_address: true, ..G };

macro_rules! instructions {
    ($($op:ident $name:literal $opcode:literal $format:ident $action:ident $(($how:ident))? [$($view:ident)*] $($facility:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($op),* }

        pub static ROWS: &[Row] = &[$(
            Row {
                op: Op::$op,
                name: $name,
                bits: placed($opcode),
                mask: outside($format),
                format: $format,
                action: $action$(($how))?,
                views: &[$($view),*],
                facilities: Facilities::empty()$(.union(Facilities::$facility))?,
            }
        ),*];
    };
}

instructions! {
    Lr         "lr"      0x18   RR           Move           [W W];
    Lgr        "lgr"     0xb904 RRE          Move           [G G];
    Lgfr       "lgfr"    0xb914 RRE          Move           [G SW];
    Lghr       "lghr"    0xb907 RRE          Move           [G SH];
    Lgbr       "lgbr"    0xb906 RRE          Move           [G SB];
    Lhr        "lhr"     0xb927 RRE          Move           [W SH];
    Lbr        "lbr"     0xb926 RRE          Move           [W SB];
    Llgfr      "llgfr"   0xb916 RRE          Move           [G W];
    Llgtr      "llgtr"   0xb917 RRE          Move           [G BITS31];
    Llghr      "llghr"   0xb985 RRE          Move           [G H];
    Llgcr      "llgcr"   0xb984 RRE          Move           [G B];
    Llhr       "llhr"    0xb995 RRE          Move           [W H];
    Llcr       "llcr"    0xb994 RRE          Move           [W B];
    Lhi        "lhi"     0xa78  RI           Move           [W W];
    Lghi       "lghi"    0xa79  RI           Move           [G G];
    Lgfi       "lgfi"    0xc01  RIL          Move           [G G];
    Llill      "llill"   0xa5f  RI_U         Place          [LL H];
    Llilh      "llilh"   0xa5e  RI_U         Place          [LH H];
    Llihl      "llihl"   0xa5d  RI_U         Place          [HL H];
    Llihh      "llihh"   0xa5c  RI_U         Place          [HH H];
    Llilf      "llilf"   0xc0f  RIL_U        Place          [W W];
    Llihf      "llihf"   0xc0e  RIL_U        Place          [HF W];
    Iill       "iill"    0xa53  RI_U         Move           [LL H];
    Iilh       "iilh"    0xa52  RI_U         Move           [LH H];
    Iihl       "iihl"    0xa51  RI_U         Move           [HL H];
    Iihh       "iihh"    0xa50  RI_U         Move           [HH H];
    Iilf       "iilf"    0xc09  RIL_U        Move           [W W];
    Iihf       "iihf"    0xc08  RIL_U        Move           [HF W];
    La         "la"      0x41   RX           Move           [G AT];
    Lay        "lay"     0xe371 RXY          Move           [G AT];
    Larl       "larl"    0xc00  RIL_FAR      Move           [G AT];
    Ear        "ear"     0xb24f RRE_ACCESS   Move           [W W];
    Ipm        "ipm"     0xb222 RRE_ONE      InsertMask     [CODE];
    Ldr        "ldr"     0x28   RR_FLOAT     Move           [G G];
    Ldgr       "ldgr"    0xb3c1 RRE_TO_FLOAT Move           [G G];
    Lgdr       "lgdr"    0xb3cd RRE_OF_FLOAT Move           [G G];

    L          "l"       0x58   RX           Move           [W W];
    Ly         "ly"      0xe358 RXY          Move           [W W];
    Lg         "lg"      0xe304 RXY          Move           [G G];
    Lgf        "lgf"     0xe314 RXY          Move           [G SW];
    Lgh        "lgh"     0xe315 RXY          Move           [G SH];
    Lgb        "lgb"     0xe377 RXY          Move           [G SB];
    Lh         "lh"      0x48   RX           Move           [W SH];
    Lhy        "lhy"     0xe378 RXY          Move           [W SH];
    Lb         "lb"      0xe376 RXY          Move           [W SB];
    Llgf       "llgf"    0xe316 RXY          Move           [G W];
    Llgt       "llgt"    0xe317 RXY          Move           [G BITS31];
    Llgh       "llgh"    0xe391 RXY          Move           [G H];
    Llgc       "llgc"    0xe390 RXY          Move           [G B];
    Llh        "llh"     0xe395 RXY          Move           [W H];
    Llc        "llc"     0xe394 RXY          Move           [W B];
    Ic         "ic"      0x43   RX           Move           [B B];
    Icy        "icy"     0xe373 RXY          Move           [B B];
    Lfh        "lfh"     0xe3ca RXY          Move           [HF W];
    Lhh        "lhh"     0xe3c4 RXY          Move           [HF SH];
    Lbh        "lbh"     0xe3c0 RXY          Move           [HF SB];
    Llhh       "llhh"    0xe3c6 RXY          Move           [HF H];
    Llch       "llch"    0xe3c2 RXY          Move           [HF B];
    Lrl        "lrl"     0xc4d  RIL_FAR      Move           [W W];
    Lgrl       "lgrl"    0xc48  RIL_FAR      Move           [G G];
    Lgfrl      "lgfrl"   0xc4c  RIL_FAR      Move           [G SW];
    Lghrl      "lghrl"   0xc44  RIL_FAR      Move           [G SH];
    Lhrl       "lhrl"    0xc45  RIL_FAR      Move           [W SH];
    Llgfrl     "llgfrl"  0xc4e  RIL_FAR      Move           [G W];
    Llghrl     "llghrl"  0xc46  RIL_FAR      Move           [G H];
    Llhrl      "llhrl"   0xc42  RIL_FAR      Move           [W H];
    Ld         "ld"      0x68   RX_FLOAT     Move           [G G];
    Ldy        "ldy"     0xed65 RXY_FLOAT    Move           [G G];
    Lmg        "lmg"     0xeb04 RSY          LoadMany       [G G G];
    Lzrf       "lzrf"    0xe33b RXY          ClearByte      [W W] ZERO_BYTE;
    Lzrg       "lzrg"    0xe32a RXY          ClearByte      [G G] ZERO_BYTE;
    Llzrgf     "llzrgf"  0xe33a RXY          ClearByte      [G W] ZERO_BYTE;
    Pfd        "pfd"     0xe336 RXY_HINT     Nothing        [G AT];

    St         "st"      0x50   RX           Store          [W W];
    Sty        "sty"     0xe350 RXY          Store          [W W];
    Stg        "stg"     0xe324 RXY          Store          [G G];
    Sth        "sth"     0x40   RX           Store          [H H];
    Sthy       "sthy"    0xe370 RXY          Store          [H H];
    Stc        "stc"     0x42   RX           Store          [B B];
    Stcy       "stcy"    0xe372 RXY          Store          [B B];
    Stfh       "stfh"    0xe3cb RXY          Store          [HF W];
    Sthh       "sthh"    0xe3c7 RXY          Store          [HL H];
    Stch       "stch"    0xe3c3 RXY          Store          [HB B];
    Strl       "strl"    0xc4f  RIL_FAR      Store          [W W];
    Stgrl      "stgrl"   0xc4b  RIL_FAR      Store          [G G];
    Sthrl      "sthrl"   0xc47  RIL_FAR      Store          [H H];
    Std        "std"     0x60   RX_FLOAT     Store          [G G];
    Stdy       "stdy"    0xed67 RXY_FLOAT    Store          [G G];
    Stmg       "stmg"    0xeb24 RSY          StoreMany      [G G G];
    Mvi        "mvi"     0x92   SI           Move           [B B];
    Mviy       "mviy"    0xeb52 SIY_U        Move           [B B];
    Mvhhi      "mvhhi"   0xe544 SIL          Move           [H H];
    Mvhi       "mvhi"    0xe54c SIL          Move           [W W];
    Mvghi      "mvghi"   0xe548 SIL          Move           [G G];
    Mvc        "mvc"     0xd2   SS           CopyBytes      [B B];
    Nc         "nc"      0xd4   SS           Bytes(And)     [B B];
    Oc         "oc"      0xd6   SS           Bytes(Or)      [B B];
    Xc         "xc"      0xd7   SS           Bytes(Xor)     [B B];
    Clc        "clc"     0xd5   SS           CompareBytes   [B B];

    Lrvr       "lrvr"    0xb91f RRE          Reverse        [W W];
    Lrvgr      "lrvgr"   0xb90f RRE          Reverse        [G G];
    Lrvh       "lrvh"    0xe31f RXY          Reverse        [H H];
    Lrv        "lrv"     0xe31e RXY          Reverse        [W W];
    Lrvg       "lrvg"    0xe30f RXY          Reverse        [G G];
    Strvh      "strvh"   0xe33f RXY          StoreReversed  [H H];
    Strv       "strv"    0xe33e RXY          StoreReversed  [W W];
    Strvg      "strvg"   0xe32f RXY          StoreReversed  [G G];

    Locr       "locr"    0xb9f2 RRF_IF       MoveIf         [W W G];
    Locgr      "locgr"   0xb9e2 RRF_IF       MoveIf         [G G G];
    Loc        "loc"     0xebf2 RSY_IF       MoveIf         [W W G];
    Locg       "locg"    0xebe2 RSY_IF       MoveIf         [G G G];
    Stoc       "stoc"    0xebf3 RSY_IF       StoreIf        [W W G];
    Stocg      "stocg"   0xebe3 RSY_IF       StoreIf        [G G G];
    Lochi      "lochi"   0xec42 RIE_IF       MoveIf         [W W G] CONDITION_2;
    Locghi     "locghi"  0xec46 RIE_IF       MoveIf         [G G G] CONDITION_2;
    Lochhi     "lochhi"  0xec4e RIE_IF       MoveIf         [HF W G] CONDITION_2;
    Locfhr     "locfhr"  0xb9e0 RRF_IF       MoveIf         [HF HF G] CONDITION_2;
    Locfh      "locfh"   0xebe0 RSY_IF       MoveIf         [HF W G] CONDITION_2;
    Stocfh     "stocfh"  0xebe1 RSY_IF       StoreIf        [HF W G] CONDITION_2;
    Selr       "selr"    0xb9f0 RRF_SELECT   Select         [W W W G] MISC_3;
    Selgr      "selgr"   0xb9e3 RRF_SELECT   Select         [G G G G] MISC_3;
    Selfhr     "selfhr"  0xb9c0 RRF_SELECT   Select         [HF HF HF G] MISC_3;

    Ltr        "ltr"     0x12   RR           Test           [W W];
    Ltgr       "ltgr"    0xb902 RRE          Test           [G G];
    Ltgfr      "ltgfr"   0xb912 RRE          Test           [G SW];
    Lt         "lt"      0xe312 RXY          Test           [W W];
    Ltg        "ltg"     0xe302 RXY          Test           [G G];
    Ltgf       "ltgf"    0xe332 RXY          Test           [G SW];
    Lcr        "lcr"     0x13   RR           Negate         [W W];
    Lcgr       "lcgr"    0xb903 RRE          Negate         [G G];
    Lcgfr      "lcgfr"   0xb913 RRE          Negate         [G SW];
    Lpr        "lpr"     0x10   RR           Positive       [W W];
    Lpgr       "lpgr"    0xb900 RRE          Positive       [G G];
    Lpgfr      "lpgfr"   0xb910 RRE          Positive       [G SW];
    Lnr        "lnr"     0x11   RR           Negative       [W W];
    Lngr       "lngr"    0xb901 RRE          Negative       [G G];
    Lngfr      "lngfr"   0xb911 RRE          Negative       [G SW];

    Ar         "ar"      0x1a   RR           Add            [W W];
    Agr        "agr"     0xb908 RRE          Add            [G G];
    Agfr       "agfr"    0xb918 RRE          Add            [G SW];
    Ark        "ark"     0xb9f8 RRF          Add            [W W W];
    Agrk       "agrk"    0xb9e8 RRF          Add            [G G G];
    Ahhhr      "ahhhr"   0xb9c8 RRF          Add            [HF HF HF];
    Ahhlr      "ahhlr"   0xb9d8 RRF          Add            [HF HF W];
    Ahi        "ahi"     0xa7a  RI           Add            [W W];
    Aghi       "aghi"    0xa7b  RI           Add            [G G];
    Afi        "afi"     0xc29  RIL          Add            [W W];
    Agfi       "agfi"    0xc28  RIL          Add            [G G];
    Aih        "aih"     0xcc8  RIL          Add            [HF W];
    Ahik       "ahik"    0xecd8 RIE          Add            [W W W];
    Aghik      "aghik"   0xecd9 RIE          Add            [G G G];
    A          "a"       0x5a   RX           Add            [W W];
    Ay         "ay"      0xe35a RXY          Add            [W W];
    Ah         "ah"      0x4a   RX           Add            [W SH];
    Ahy        "ahy"     0xe37a RXY          Add            [W SH];
    Ag         "ag"      0xe308 RXY          Add            [G G];
    Agf        "agf"     0xe318 RXY          Add            [G SW];
    Agh        "agh"     0xe338 RXY          Add            [G SH] MISC_2;
    Asi        "asi"     0xeb6a SIY          Add            [W W];
    Agsi       "agsi"    0xeb7a SIY          Add            [G G];
    Alr        "alr"     0x1e   RR           AddLogical     [W W];
    Algr       "algr"    0xb90a RRE          AddLogical     [G G];
    Algfr      "algfr"   0xb91a RRE          AddLogical     [G W];
    Alrk       "alrk"    0xb9fa RRF          AddLogical     [W W W];
    Algrk      "algrk"   0xb9ea RRF          AddLogical     [G G G];
    Alfi       "alfi"    0xc2b  RIL_U        AddLogical     [W W];
    Algfi      "algfi"   0xc2a  RIL_U        AddLogical     [G G];
    Alhsik     "alhsik"  0xecda RIE          AddLogical     [W W W];
    Alghsik    "alghsik" 0xecdb RIE          AddLogical     [G G G];
    Al         "al"      0x5e   RX           AddLogical     [W W];
    Aly        "aly"     0xe35e RXY          AddLogical     [W W];
    Alg        "alg"     0xe30a RXY          AddLogical     [G G];
    Algf       "algf"    0xe31a RXY          AddLogical     [G W];
    Alsi       "alsi"    0xeb6e SIY          AddLogical     [W W];
    Algsi      "algsi"   0xeb7e SIY          AddLogical     [G G];
    Alcr       "alcr"    0xb998 RRE          AddCarry       [W W];
    Alcgr      "alcgr"   0xb988 RRE          AddCarry       [G G];
    Alc        "alc"     0xe398 RXY          AddCarry       [W W];
    Alcg       "alcg"    0xe388 RXY          AddCarry       [G G];

    Sr         "sr"      0x1b   RR           Sub            [W W];
    Sgr        "sgr"     0xb909 RRE          Sub            [G G];
    Sgfr       "sgfr"    0xb919 RRE          Sub            [G SW];
    Srk        "srk"     0xb9f9 RRF          Sub            [W W W];
    Sgrk       "sgrk"    0xb9e9 RRF          Sub            [G G G];
    Shhhr      "shhhr"   0xb9c9 RRF          Sub            [HF HF HF];
    Shhlr      "shhlr"   0xb9d9 RRF          Sub            [HF HF W];
    S          "s"       0x5b   RX           Sub            [W W];
    Sy         "sy"      0xe35b RXY          Sub            [W W];
    Sh         "sh"      0x4b   RX           Sub            [W SH];
    Shy        "shy"     0xe37b RXY          Sub            [W SH];
    Sg         "sg"      0xe309 RXY          Sub            [G G];
    Sgf        "sgf"     0xe319 RXY          Sub            [G SW];
    Sgh        "sgh"     0xe339 RXY          Sub            [G SH] MISC_2;
    Slr        "slr"     0x1f   RR           SubLogical     [W W];
    Slgr       "slgr"    0xb90b RRE          SubLogical     [G G];
    Slgfr      "slgfr"   0xb91b RRE          SubLogical     [G W];
    Slrk       "slrk"    0xb9fb RRF          SubLogical     [W W W];
    Slgrk      "slgrk"   0xb9eb RRF          SubLogical     [G G G];
    Slfi       "slfi"    0xc25  RIL_U        SubLogical     [W W];
    Slgfi      "slgfi"   0xc24  RIL_U        SubLogical     [G G];
    Sl         "sl"      0x5f   RX           SubLogical     [W W];
    Sly        "sly"     0xe35f RXY          SubLogical     [W W];
    Slg        "slg"     0xe30b RXY          SubLogical     [G G];
    Slgf       "slgf"    0xe31b RXY          SubLogical     [G W];
    Slbr       "slbr"    0xb999 RRE          SubBorrow      [W W];
    Slbgr      "slbgr"   0xb989 RRE          SubBorrow      [G G];
    Slb        "slb"     0xe399 RXY          SubBorrow      [W W];
    Slbg       "slbg"    0xe389 RXY          SubBorrow      [G G];

    Msr        "msr"     0xb252 RRE          Mul            [W W];
    Msgr       "msgr"    0xb90c RRE          Mul            [G G];
    Msgfr      "msgfr"   0xb91c RRE          Mul            [G SW];
    Mhi        "mhi"     0xa7c  RI           Mul            [W W];
    Mghi       "mghi"    0xa7d  RI           Mul            [G G];
    Msfi       "msfi"    0xc21  RIL          Mul            [W W];
    Msgfi      "msgfi"   0xc20  RIL          Mul            [G G];
    Ms         "ms"      0x71   RX           Mul            [W W];
    Msy        "msy"     0xe351 RXY          Mul            [W W];
    Mh         "mh"      0x4c   RX           Mul            [W SH];
    Mhy        "mhy"     0xe37c RXY          Mul            [W SH];
    Msg        "msg"     0xe30c RXY          Mul            [G G];
    Msgf       "msgf"    0xe31c RXY          Mul            [G SW];
    Mgh        "mgh"     0xe33c RXY          Mul            [G SH] MISC_2;
    Msrkc      "msrkc"   0xb9fd RRF          MulChecked     [W W W] MISC_2;
    Msgrkc     "msgrkc"  0xb9ed RRF          MulChecked     [G G G] MISC_2;
    Msc        "msc"     0xe353 RXY          MulChecked     [W W] MISC_2;
    Msgc       "msgc"    0xe383 RXY          MulChecked     [G G] MISC_2;
    Mlr        "mlr"     0xb996 RRE_PAIR     MulWide        [W W];
    Mlgr       "mlgr"    0xb986 RRE_PAIR     MulWide        [G G];
    Ml         "ml"      0xe396 RXY_PAIR     MulWide        [W W];
    Mlg        "mlg"     0xe386 RXY_PAIR     MulWide        [G G];
    Mgrk       "mgrk"    0xb9ec RRF_PAIR     MulWide        [SG SG SG] MISC_2;
    Mg         "mg"      0xe384 RXY_PAIR     MulWide        [SG SG] MISC_2;
    Dlr        "dlr"     0xb997 RRE_PAIR     DivideLogical  [W W];
    Dlgr       "dlgr"    0xb987 RRE_PAIR     DivideLogical  [G G];
    Dl         "dl"      0xe397 RXY_PAIR     DivideLogical  [W W];
    Dlg        "dlg"     0xe387 RXY_PAIR     DivideLogical  [G G];
    Dsgr       "dsgr"    0xb90d RRE_PAIR     Divide         [G G];
    Dsgfr      "dsgfr"   0xb91d RRE_PAIR     Divide         [G SW];
    Dsg        "dsg"     0xe30d RXY_PAIR     Divide         [G G];
    Dsgf       "dsgf"    0xe31d RXY_PAIR     Divide         [G SW];

    Nr         "nr"      0x14   RR           Logic(And)     [W W];
    Ngr        "ngr"     0xb980 RRE          Logic(And)     [G G];
    Nrk        "nrk"     0xb9f4 RRF          Logic(And)     [W W W];
    Ngrk       "ngrk"    0xb9e4 RRF          Logic(And)     [G G G];
    Nill       "nill"    0xa57  RI_U         Logic(And)     [LL H];
    Nilh       "nilh"    0xa56  RI_U         Logic(And)     [LH H];
    Nihl       "nihl"    0xa55  RI_U         Logic(And)     [HL H];
    Nihh       "nihh"    0xa54  RI_U         Logic(And)     [HH H];
    Nilf       "nilf"    0xc0b  RIL_U        Logic(And)     [W W];
    Nihf       "nihf"    0xc0a  RIL_U        Logic(And)     [HF W];
    N          "n"       0x54   RX           Logic(And)     [W W];
    Ny         "ny"      0xe354 RXY          Logic(And)     [W W];
    Ng         "ng"      0xe380 RXY          Logic(And)     [G G];
    Ni         "ni"      0x94   SI           Logic(And)     [B B];
    Niy        "niy"     0xeb54 SIY_U        Logic(And)     [B B];
    Or         "or"      0x16   RR           Logic(Or)      [W W];
    Ogr        "ogr"     0xb981 RRE          Logic(Or)      [G G];
    Ork        "ork"     0xb9f6 RRF          Logic(Or)      [W W W];
    Ogrk       "ogrk"    0xb9e6 RRF          Logic(Or)      [G G G];
    Oill       "oill"    0xa5b  RI_U         Logic(Or)      [LL H];
    Oilh       "oilh"    0xa5a  RI_U         Logic(Or)      [LH H];
    Oihl       "oihl"    0xa59  RI_U         Logic(Or)      [HL H];
    Oihh       "oihh"    0xa58  RI_U         Logic(Or)      [HH H];
    Oilf       "oilf"    0xc0d  RIL_U        Logic(Or)      [W W];
    Oihf       "oihf"    0xc0c  RIL_U        Logic(Or)      [HF W];
    O          "o"       0x56   RX           Logic(Or)      [W W];
    Oy         "oy"      0xe356 RXY          Logic(Or)      [W W];
    Og         "og"      0xe381 RXY          Logic(Or)      [G G];
    Oi         "oi"      0x96   SI           Logic(Or)      [B B];
    Oiy        "oiy"     0xeb56 SIY_U        Logic(Or)      [B B];
    Xr         "xr"      0x17   RR           Logic(Xor)     [W W];
    Xgr        "xgr"     0xb982 RRE          Logic(Xor)     [G G];
    Xrk        "xrk"     0xb9f7 RRF          Logic(Xor)     [W W W];
    Xgrk       "xgrk"    0xb9e7 RRF          Logic(Xor)     [G G G];
    Xilf       "xilf"    0xc07  RIL_U        Logic(Xor)     [W W];
    Xihf       "xihf"    0xc06  RIL_U        Logic(Xor)     [HF W];
    X          "x"       0x57   RX           Logic(Xor)     [W W];
    Xy         "xy"      0xe357 RXY          Logic(Xor)     [W W];
    Xg         "xg"      0xe382 RXY          Logic(Xor)     [G G];
    Xi         "xi"      0x97   SI           Logic(Xor)     [B B];
    Xiy        "xiy"     0xeb57 SIY_U        Logic(Xor)     [B B];
    Ncrk       "ncrk"    0xb9f5 RRF          Logic(AndNot)  [W W W] MISC_3;
    Ncgrk      "ncgrk"   0xb9e5 RRF          Logic(AndNot)  [G G G] MISC_3;
    Ocrk       "ocrk"    0xb975 RRF          Logic(OrNot)   [W W W] MISC_3;
    Ocgrk      "ocgrk"   0xb965 RRF          Logic(OrNot)   [G G G] MISC_3;
    Nnrk       "nnrk"    0xb974 RRF          Logic(Nand)    [W W W] MISC_3;
    Nngrk      "nngrk"   0xb964 RRF          Logic(Nand)    [G G G] MISC_3;
    Nork       "nork"    0xb976 RRF          Logic(Nor)     [W W W] MISC_3;
    Nogrk      "nogrk"   0xb966 RRF          Logic(Nor)     [G G G] MISC_3;
    Nxrk       "nxrk"    0xb977 RRF          Logic(Same)    [W W W] MISC_3;
    Nxgrk      "nxgrk"   0xb967 RRF          Logic(Same)    [G G G] MISC_3;

    Sll        "sll"     0x89   RS           ShiftLeft      [W AT];
    Sllk       "sllk"    0xebdf RSY          ShiftLeft      [W W AT];
    Sllg       "sllg"    0xeb0d RSY          ShiftLeft      [G G AT];
    Srl        "srl"     0x88   RS           ShiftRight     [W AT];
    Srlk       "srlk"    0xebde RSY          ShiftRight     [W W AT];
    Srlg       "srlg"    0xeb0c RSY          ShiftRight     [G G AT];
    Sra        "sra"     0x8a   RS           ShiftSigned    [W AT];
    Srak       "srak"    0xebdc RSY          ShiftSigned    [W W AT];
    Srag       "srag"    0xeb0a RSY          ShiftSigned    [G G AT];
    Rll        "rll"     0xeb1d RSY          Rotate         [W W AT];
    Rllg       "rllg"    0xeb1c RSY          Rotate         [G G AT];
    Risbg      "risbg"   0xec55 RIE_BITS     InsertTested   [G G G G G];
    Risbgn     "risbgn"  0xec59 RIE_BITS     Insert         [G G G G G] MISC;
    Risblg     "risblg"  0xec51 RIE_BITS     Insert         [W G G G G];
    Risbhg     "risbhg"  0xec5d RIE_BITS     Insert         [HF G G G G];
    Rnsbg      "rnsbg"   0xec54 RIE_BITS     Selected(And)  [G G G G G];
    Rosbg      "rosbg"   0xec56 RIE_BITS     Selected(Or)   [G G G G G];
    Rxsbg      "rxsbg"   0xec57 RIE_BITS     Selected(Xor)  [G G G G G];
    Flogr      "flogr"   0xb983 RRE_PAIR     FindOne        [G G];
    Popcnt     "popcnt"  0xb9e1 RRE          CountOnes      [G G];
    PopcntMode "popcnt"  0xb9e1 RRF_MODE     CountOnes      [G G G] MISC_3;

    Cr         "cr"      0x19   RR           Compare        [SW SW];
    Cgr        "cgr"     0xb920 RRE          Compare        [SG SG];
    Cgfr       "cgfr"    0xb930 RRE          Compare        [SG SW];
    Chhr       "chhr"    0xb9cd RRE          Compare        [SHF SHF];
    Chlr       "chlr"    0xb9dd RRE          Compare        [SHF SW];
    Chi        "chi"     0xa7e  RI           Compare        [SW SW];
    Cghi       "cghi"    0xa7f  RI           Compare        [SG SG];
    Cfi        "cfi"     0xc2d  RIL          Compare        [SW SW];
    Cgfi       "cgfi"    0xc2c  RIL          Compare        [SG SG];
    Cih        "cih"     0xccd  RIL          Compare        [SHF SW];
    C          "c"       0x59   RX           Compare        [SW SW];
    Cy         "cy"      0xe359 RXY          Compare        [SW SW];
    Ch         "ch"      0x49   RX           Compare        [SW SH];
    Chy        "chy"     0xe379 RXY          Compare        [SW SH];
    Cg         "cg"      0xe320 RXY          Compare        [SG SG];
    Cgf        "cgf"     0xe330 RXY          Compare        [SG SW];
    Cgh        "cgh"     0xe334 RXY          Compare        [SG SH];
    Chf        "chf"     0xe3cd RXY          Compare        [SHF SW];
    Crl        "crl"     0xc6d  RIL_FAR      Compare        [SW SW];
    Chrl       "chrl"    0xc65  RIL_FAR      Compare        [SW SH];
    Cgrl       "cgrl"    0xc68  RIL_FAR      Compare        [SG SG];
    Cgfrl      "cgfrl"   0xc6c  RIL_FAR      Compare        [SG SW];
    Cghrl      "cghrl"   0xc64  RIL_FAR      Compare        [SG SH];
    Chhsi      "chhsi"   0xe554 SIL          Compare        [SH SH];
    Chsi       "chsi"    0xe55c SIL          Compare        [SW SW];
    Cghsi      "cghsi"   0xe558 SIL          Compare        [SG SG];
    Clr        "clr"     0x15   RR           Compare        [W W];
    Clgr       "clgr"    0xb921 RRE          Compare        [G G];
    Clgfr      "clgfr"   0xb931 RRE          Compare        [G W];
    Clhhr      "clhhr"   0xb9cf RRE          Compare        [HF HF];
    Clhlr      "clhlr"   0xb9df RRE          Compare        [HF W];
    Clfi       "clfi"    0xc2f  RIL_U        Compare        [W W];
    Clgfi      "clgfi"   0xc2e  RIL_U        Compare        [G G];
    Clih       "clih"    0xccf  RIL_U        Compare        [HF W];
    Cl         "cl"      0x55   RX           Compare        [W W];
    Cly        "cly"     0xe355 RXY          Compare        [W W];
    Clg        "clg"     0xe321 RXY          Compare        [G G];
    Clgf       "clgf"    0xe331 RXY          Compare        [G W];
    Clhf       "clhf"    0xe3cf RXY          Compare        [HF W];
    Clrl       "clrl"    0xc6f  RIL_FAR      Compare        [W W];
    Clhrl      "clhrl"   0xc67  RIL_FAR      Compare        [W H];
    Clgrl      "clgrl"   0xc6a  RIL_FAR      Compare        [G G];
    Clgfrl     "clgfrl"  0xc6e  RIL_FAR      Compare        [G W];
    Clghrl     "clghrl"  0xc66  RIL_FAR      Compare        [G H];
    Cli        "cli"     0x95   SI           Compare        [B B];
    Cliy       "cliy"    0xeb55 SIY_U        Compare        [B B];
    Clhhsi     "clhhsi"  0xe555 SIL_U        Compare        [H H];
    Clfhsi     "clfhsi"  0xe55d SIL_U        Compare        [W W];
    Clghsi     "clghsi"  0xe559 SIL_U        Compare        [G G];
    Tmll       "tmll"    0xa71  RI_U         TestMask       [LL H];
    Tmlh       "tmlh"    0xa70  RI_U         TestMask       [LH H];
    Tmhl       "tmhl"    0xa73  RI_U         TestMask       [HL H];
    Tmhh       "tmhh"    0xa72  RI_U         TestMask       [HH H];
    Tm         "tm"      0x91   SI           TestMask       [B B];
    Tmy        "tmy"     0xeb51 SIY_U        TestMask       [B B];

    Brc        "brc"     0xa74  RI_BRANCH    Branch         [G AT];
    Brcl       "brcl"    0xc04  RIL_BRANCH   Branch         [G AT];
    Bcr        "bcr"     0x07   RR_BRANCH    Branch         [G AT];
    Bc         "bc"      0x47   RX_BRANCH    Branch         [G AT];
    Bic        "bic"     0xe347 RXY_BRANCH   Branch         [G G] MISC_2;
    Bras       "bras"    0xa75  RI_NEAR      Call           [G AT];
    Brasl      "brasl"   0xc05  RIL_FAR      Call           [G AT];
    Basr       "basr"    0x0d   RR_CALL      Call           [G AT];
    Brct       "brct"    0xa76  RI_NEAR      Count          [W AT];
    Brctg      "brctg"   0xa77  RI_NEAR      Count          [G AT];
    Brcth      "brcth"   0xcc6  RIL_FAR      Count          [HF AT];
    Crj        "crj"     0xec76 RIE_JUMP     CompareBranch  [SW SW G AT];
    Cgrj       "cgrj"    0xec64 RIE_JUMP     CompareBranch  [SG SG G AT];
    Clrj       "clrj"    0xec77 RIE_JUMP     CompareBranch  [W W G AT];
    Clgrj      "clgrj"   0xec65 RIE_JUMP     CompareBranch  [G G G AT];
    Cij        "cij"     0xec7e RIE_JUMP_S   CompareBranch  [SW SW G AT];
    Cgij       "cgij"    0xec7c RIE_JUMP_S   CompareBranch  [SG SG G AT];
    Clij       "clij"    0xec7f RIE_JUMP_U   CompareBranch  [W W G AT];
    Clgij      "clgij"   0xec7d RIE_JUMP_U   CompareBranch  [G G G AT];
    Crb        "crb"     0xecf6 RRS          CompareBranch  [SW SW G AT];
    Cgrb       "cgrb"    0xece4 RRS          CompareBranch  [SG SG G AT];
    Clrb       "clrb"    0xecf7 RRS          CompareBranch  [W W G AT];
    Clgrb      "clgrb"   0xece5 RRS          CompareBranch  [G G G AT];
    Cib        "cib"     0xecfe RIS          CompareBranch  [SW SW G AT];
    Cgib       "cgib"    0xecfc RIS          CompareBranch  [SG SG G AT];
    Clib       "clib"    0xecff RIS_U        CompareBranch  [W W G AT];
    Clgib      "clgib"   0xecfd RIS_U        CompareBranch  [G G G AT];
    Crt        "crt"     0xb972 RRF_TRAP     CompareTrap    [SW SW G];
    Cgrt       "cgrt"    0xb960 RRF_TRAP     CompareTrap    [SG SG G];
    Clrt       "clrt"    0xb973 RRF_TRAP     CompareTrap    [W W G];
    Clgrt      "clgrt"   0xb961 RRF_TRAP     CompareTrap    [G G G];
    Cit        "cit"     0xec72 RIE_TRAP     CompareTrap    [SW SW G];
    Cgit       "cgit"    0xec70 RIE_TRAP     CompareTrap    [SG SG G];
    Clfit      "clfit"   0xec73 RIE_TRAP_U   CompareTrap    [W W G];
    Clgit      "clgit"   0xec71 RIE_TRAP_U   CompareTrap    [G G G];
    Svc        "svc"     0x0a   I            SystemCall     [G];
}

/// An opcode has 8, 12 or 16 bits. After its first byte, the rest stands where that byte says.
const fn placed(opcode: u64) -> u64 {
    match opcode {
        ..0x100 => opcode << 40,
        0x100..0x1000 => opcode >> 4 << 40 | (opcode & 0xf) << 32,
        _ if matches!(opcode >> 8, 0xe3 | 0xeb..=0xed) => opcode >> 8 << 40 | opcode & 0xff,
        _ => opcode << 32,
    }
}

const fn outside(format: Format) -> u64 {
    match format {
        [] => u64::MAX,
        [first, rest @ ..] => !first.mask() & outside(rest),
    }
}

impl Row {
    pub fn at(number: u16) -> &'static Row {
        &ROWS[usize::from(number)]
    }

    pub fn is_in(&self, target: SystemZ) -> bool {
        target.facilities.contains(self.facilities)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        super::encoding::length((self.bits >> 40) as u8)
    }
}

impl From<Op> for u16 {
    fn from(op: Op) -> u16 {
        op as u16
    }
}
