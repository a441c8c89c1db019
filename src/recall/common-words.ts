// Words that say nothing of a text's subject. In a small wiki each of them is rare, so counting cannot find them.

const ENGLISH = `a about above actually after again against ago all almost along already also although always am an and
another any anyone anything anyway are aren arent around as ask asked asks at away back bad be because been before
being below best better between big bit both but by came can cannot cant check come comes could couldn couldnt did
didn didnt do does doesn doesnt doing don done dont down during each either else enough etc even ever every everything
far feel feels few fine first fix fixed for from further get gets getting give given gives go goes going gone good got
great had has hasn have haven havent having he hello help her here hey hi him his how however if im in instead into is
isn isnt it its itself ive just keep keeps kind know last least less let lets like likely little ll look looked
looking looks lot made make makes making many may maybe me mean means might more most much must my need needed needs
never new next nice no nor not nothing now of off often oh ok okay on once one ones only onto or other others our out
over own per perhaps please pls pretty probably put quite rather re really right said same say says see seem seems
seen several she should shouldn show shown shows since so some someone something sometimes soon sorry still stuff such
sure take takes tell than thank thanks that thats the their them then there theres these they thing things think this
those though three through to too took tried try trying two under until up upon us use used uses using ve very via want
wanted wants was wasn wasnt way we well went were what whats when whenever where whether which while who whole whose why
will with within without won wont work worked works would wouldn wrong yeah yes yet you your add added adds`;

const RUSSIAN = `без более больше будет будто бы был была были было быть вам вас ведь весь во вообще вот все всегда всего
всех вы где да давай даже для до добавь его ее ей ему если есть еще же за зачем здесь из или им их как какая какие какой
когда который которая которые кто куда ли либо лучше между меня мне много мог может можешь можно мой мы на над надо нам
нас наш не него нее нет ни нибудь них ничего но ну нужен нужна нужно об один ок он она они оно опять от очень перед по
под пожалуйста пока после посмотри потом потому почему при про просто раз сам сделай сделать себе себя сейчас со спасибо
так также такое такой там тебе тебя тем теперь то тогда того тоже только том тот тут ты уж уже хорошо хоть хочу чего чем
через что чтоб чтобы эта эти этих это этого этой этом этот эту`;

export const COMMON_WORDS = new Set(`${ENGLISH} ${RUSSIAN}`.split(/\s/));
