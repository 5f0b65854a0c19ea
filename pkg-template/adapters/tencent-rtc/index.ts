export type { AdapterReport, ReportingConfig } from "../shared/report.js";
export {
  connectTencentRtc,
  type TencentRtcConfig,
  type TencentRtcLink,
  type TrtcEvents,
  type TrtcLike,
} from "./link.js";
