/** The first of doctor's checks with this name. */
export async function findCheck(world, name, options = undefined) {
  const { checks } = JSON.parse((await world.cwm(["doctor", "--json"], options)).stdout);
  return checks.find((check) => check.name === name);
}
