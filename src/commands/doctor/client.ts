// Whether the client that calls the model runs, and who pays for its calls.
import { findModel } from "../../model/client.ts";
import { examineClient } from "../../model/payer.ts";
import type { Project } from "../../project/project.ts";
import { type Check, fault, ok, warning } from "./check.ts";

export async function checkClient(project: Project): Promise<Check[]> {
  const model = findModel(project);
  if ("absent" in model) {
    const report = project.config.model === "none" ? warning : fault;
    return [report("client", "There is no model, so sessions are kept raw.", model.absent)];
  }
  const { title, variable, minVersion } = model.backend;
  const { version, payer } = await examineClient(project, model);
  if (!version)
    return [fault("client", `${model.program} does not run.`, `Reinstall ${title}, or correct ${variable}.`)];
  const found = `${title} ${version} at ${model.program}`;
  if (!payer) return [fault("client", `${found} is too old.`, `cwm needs ${minVersion} or later, so update it.`)];
  return [ok("client", found), { name: "credential", ...payer }];
}
